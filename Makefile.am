ACLOCAL_AMFLAGS = -I m4
include $(srcdir)/sources.am

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(CORE_CFLAGS) $(LUA_CFLAGS) \
	-DFL_MODULE_FOLDER='"$(pkglibdir)"'
# The two math flags change no result; they let square roots and comparisons be vectorised.
AM_CFLAGS = -std=gnu11 -Wall -Wextra $(OPENMP_CFLAGS) -fno-math-errno -fno-trapping-math \
	-fvisibility=hidden
AM_LDFLAGS = -Wl,--as-needed

noinst_LTLIBRARIES = libcore.la libbind.la
libcore_la_SOURCES = $(core_sources)
libcore_la_LIBADD = $(CORE_LIBS) -lcsv -lm

libbind_la_SOURCES = $(bind_sources)
libbind_la_LIBADD = libcore.la

# The Lua library and the examples are compiled in.
built_in = $(lua_library) $(example_scripts)
resources.c: $(built_in) Makefile
	$(AM_V_GEN){ echo '<gresources><gresource prefix="/facelab">'; \
	  printf '<file>%s</file>\n' $(built_in); echo '</gresource></gresources>'; } > resources.xml
	$(AM_V_at)$(COMPILE_RESOURCES) --generate-source --internal --sourcedir=$(srcdir) \
	  --target=$@ resources.xml

bin_PROGRAMS = facelab
facelab_SOURCES = $(shell_sources)
nodist_facelab_SOURCES = resources.c
facelab_CFLAGS = $(AM_CFLAGS)
facelab_LDADD = libbind.la $(LUA_LIBS) -lreadline

# For stock lua5.4. OpenMP's threads outlive the Lua state, so the module must never be unloaded.
module_flags = -module -avoid-version -shared -Wl,-z,nodelete $(AM_LDFLAGS)
luaexecdir = $(libdir)/lua/5.4
luaexec_LTLIBRARIES = facelab.la
facelab_la_SOURCES =
nodist_facelab_la_SOURCES = resources.c
facelab_la_LIBADD = libbind.la
facelab_la_LDFLAGS = $(module_flags)

pkglib_LTLIBRARIES =
if HAVE_DLIB
pkglib_LTLIBRARIES += facelab-dlib.la
facelab_dlib_la_SOURCES = src/face/dlib.cpp
facelab_dlib_la_CPPFLAGS = -I$(srcdir)/src $(DLIB_CFLAGS) -DFL_LANDMARK_MODEL='"$(LANDMARK_MODEL)"'
facelab_dlib_la_CXXFLAGS = -Wall -Wextra
facelab_dlib_la_LIBADD = -ldlib -lopenblas
facelab_dlib_la_LDFLAGS = $(module_flags)
endif
if HAVE_MPI
pkglib_LTLIBRARIES += facelab-mpi.la
facelab_mpi_la_SOURCES = src/bind/mpi.c
facelab_mpi_la_CFLAGS = -Wall -Wextra $(MPI_CFLAGS)
facelab_mpi_la_LIBADD = $(MPI_LIBS)
facelab_mpi_la_LDFLAGS = $(module_flags)
endif

# Links beside the program let the build folder be used as it is: LUA_CPATH='build/?.so'.
modules = $(luaexec_LTLIBRARIES:.la=.so) $(pkglib_LTLIBRARIES:.la=.so)
all-local: $(luaexec_LTLIBRARIES) $(pkglib_LTLIBRARIES)
	$(AM_V_at)rm -f facelab*.so; for module in $(modules); do $(LN_S) .libs/$$module .; done

dist_man_MANS = docs/facelab.1
nobase_dist_doc_DATA = README.md NEWS.md $(manual) $(pictures)
examplesdir = $(docdir)/examples
dist_examples_DATA = $(example_scripts)

check_PROGRAMS = core-tests
core_tests_SOURCES = $(core_test_sources)
core_tests_LDADD = libcore.la -lcmocka -lsvm

check-local: facelab all-local $(check_PROGRAMS)
	$(srcdir)/tests/run $(abs_builddir)

installcheck-local:
	cd "$$(mktemp -d)" && $(DESTDIR)$(bindir)/facelab --example age-study subjects=6 rows=30 && \
	  LUA_CPATH='$(DESTDIR)$(luaexecdir)/?.so' $(LUA) -e 'print(require("facelab").version)' && \
	  rm -r "$$PWD"

lint-flags:
	@echo -std=gnu11 $(OPENMP_CFLAGS) -D_GNU_SOURCE -I$(abs_srcdir)/src $(CORE_CFLAGS) $(LUA_CFLAGS) \
	  $(MPI_CFLAGS) '-DFL_MODULE_FOLDER=""' '-DPACKAGE_VERSION=""'

EXTRA_DIST = $(lua_library) lua/types scripts \
	tests/run tests/lua tests/fuzz tests/formats
CLEANFILES = resources.c resources.xml facelab*.so
