/* The little of MPI that facelab needs, as a Lua module of its own that is loaded only under
 * mpirun. */
#include <lauxlib.h>
#include <limits.h>
#include <mpi.h>
#include <time.h>

/* Returns this process's rank, from 0, and the count of ranks. Only the first keeps its output. */
static int start(lua_State *L) {
    int provided = 0, rank = 0, size = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        return luaL_error(L, "rank %d cannot silence its output", rank);
    lua_pushinteger(L, rank);
    lua_pushinteger(L, size);
    return 2;
}

/* MPI's own wait spins, and would take a core from the ranks that are still working. */
static void wait_for_all(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

/* broadcast(root, text): the root's text, on every rank. */
static int broadcast(lua_State *L) {
    int root = (int)luaL_checkinteger(L, 1);
    size_t own_size = 0;
    const char *own = luaL_optlstring(L, 2, NULL, &own_size);
    unsigned long size = own_size;
    wait_for_all();
    MPI_Bcast(&size, 1, MPI_UNSIGNED_LONG, root, MPI_COMM_WORLD);
    char *bytes = own ? (char *)own : lua_newuserdatauv(L, size, 0);
    for (size_t at = 0; at < size; at += INT_MAX)
        MPI_Bcast(bytes + at, (int)(size - at < INT_MAX ? size - at : INT_MAX), MPI_BYTE, root,
                  MPI_COMM_WORLD);
    lua_pushlstring(L, bytes, size);
    return 1;
}

/* finish(status): a status other than 0 ends every rank. */
static int finish(lua_State *L) {
    int status = (int)luaL_checkinteger(L, 1);
    if (status != 0)
        MPI_Abort(MPI_COMM_WORLD, status);
    wait_for_all();
    MPI_Finalize();
    return 0;
}

int luaopen_facelab_mpi(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"start", start}, {"broadcast", broadcast}, {"finish", finish}, {NULL, NULL}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
