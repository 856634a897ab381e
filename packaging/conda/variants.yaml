# The C library of RHEL 8 and its clones, the oldest that shoal runs on.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
