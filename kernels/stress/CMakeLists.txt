# `tandem stress` builds these when it runs, for whichever driver it is aimed at.
file(GLOB files CONFIGURE_DEPENDS *.cl *.h)
tandem_place_files(share/tandem/kernels/stress ${files})
