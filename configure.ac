AC_INIT([facelab], [0.1.0])
AC_CONFIG_SRCDIR([src/shell/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])

dnl FL_MISSING(what, Debian package)
AC_DEFUN([FL_MISSING], [AC_MSG_ERROR([$1 is missing; on Debian, install the package $2])])

dnl FL_REQUIRE(pkg-config module, Debian package)
AC_DEFUN([FL_REQUIRE], [
  AC_MSG_CHECKING([for $1])
  PKG_CHECK_EXISTS([$1], [AC_MSG_RESULT([yes])], [FL_MISSING([$1], [$2])])
  fl_modules="$fl_modules $1"])

PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [FL_MISSING([pkg-config], [pkg-config])])
FL_REQUIRE([lua5.4], [liblua5.4-dev])
fl_modules=
FL_REQUIRE([gio-2.0 >= 2.68], [libglib2.0-dev])
FL_REQUIRE([libturbojpeg], [libturbojpeg0-dev])
FL_REQUIRE([libexif], [libexif-dev])
FL_REQUIRE([gdk-pixbuf-2.0], [libgdk-pixbuf-2.0-dev])
FL_REQUIRE([openblas], [libopenblas-openmp-dev])
FL_REQUIRE([lapacke], [liblapacke-dev])
FL_REQUIRE([fftw3f], [libfftw3-dev])
FL_REQUIRE([libxxhash], [libxxhash-dev])
FL_REQUIRE([zlib], [zlib1g-dev])
FL_REQUIRE([libdeflate], [libdeflate-dev])
FL_REQUIRE([libzip], [libzip-dev])
FL_REQUIRE([matio], [libmatio-dev])
PKG_CHECK_MODULES([CORE], [$fl_modules])
PKG_CHECK_MODULES([LUA], [lua5.4])

AC_CHECK_LIB([csv], [csv_init], [:], [FL_MISSING([libcsv], [libcsv-dev])])
AC_CHECK_LIB([readline], [rl_check_signals], [:], [FL_MISSING([GNU Readline], [libreadline-dev])])
AC_CHECK_LIB([xxhash], [XXH3_64bits_withSeed_dispatch], [AC_DEFINE([HAVE_XXHASH_DISPATCH])])
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"], [FL_MISSING([a compiler with OpenMP], [gcc])])
AC_PATH_PROG([COMPILE_RESOURCES], [glib-compile-resources])
AS_IF([test -z "$COMPILE_RESOURCES"], [FL_MISSING([glib-compile-resources], [libglib2.0-dev-bin])])
AC_PATH_PROG([LUA], [lua5.4])
AS_IF([test -z "$LUA"], [FL_MISSING([lua5.4], [lua5.4])])
AS_IF([$LUA -l cjson -e '' 2>/dev/null], [], [FL_MISSING([Lua CJSON], [lua-cjson])])
AC_PATH_PROG([GNUPLOT], [gnuplot])
AS_IF([test -z "$GNUPLOT"], [AC_MSG_WARN([plots need gnuplot; on Debian, install the package gnuplot-nox])])

AC_MSG_CHECKING([whether OpenBLAS threads with OpenMP])
fl_saved_libs=$LIBS
LIBS="$CORE_LIBS $LIBS"
AC_RUN_IFELSE([AC_LANG_PROGRAM([int openblas_get_parallel(void);], [return openblas_get_parallel() != 2;])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_WARN([this OpenBLAS will be slower; on Debian, install the package libopenblas-openmp-dev and choose it with update-alternatives])],
  [AC_MSG_RESULT([unknown])])
LIBS=$fl_saved_libs

dnl FL_OPTIONAL(name, VARIABLE, pkg-config module, purpose, Debian packages)
AC_DEFUN([FL_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])])
  fl_have_$1=no
  AS_IF([test "x$with_$1" != xno], [
    PKG_CHECK_MODULES([$2], [$3], [fl_have_$1=yes], [
      AS_IF([test "x$with_$1" = xyes], [FL_MISSING([$1], [$5])])
      AC_MSG_NOTICE([building without $4; on Debian, install $5 to have it])])])
  AM_CONDITIONAL([HAVE_$2], [test $fl_have_$1 = yes])])

FL_OPTIONAL([dlib], [DLIB], [dlib-1], [face detection], [libdlib-dev and libdlib-data])
FL_OPTIONAL([mpi], [MPI], [mpi-c], [running under mpirun], [libopenmpi-dev])
AC_ARG_VAR([LANDMARK_MODEL], [the path of dlib's 68-point model])
: "${LANDMARK_MODEL:=/usr/share/dlib/shape_predictor_68_face_landmarks.dat}"

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
