# These run under mpiexec, in the environment that ../meson.build gives them.
