# conda-forge's own build system supplies these to a recipe; a build outside it needs them here.
c_stdlib: [sysroot]
c_stdlib_version: ['2.34'] # backhaul needs glibc 2.29, and this is the next one that conda-forge has.
