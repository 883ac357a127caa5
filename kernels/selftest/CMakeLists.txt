# `tandem selftest` builds these when it runs, which is one of the things that it tests.
tandem_place_files(share/tandem/kernels/selftest steps.cl steps.h)
