/* Calls plug_in() of the library that it is given. */
#include <assert.h>
#include <dlfcn.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : 0;

    assert(library);
    ((void (*)(void))dlsym(library, "plug_in"))();
    return 0;
}
