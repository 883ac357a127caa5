#include "clshim/scheduler/crews.h"

struct crew host_crew = CREW(host_crew, "tandem-cl-host", CREW_MAX_THREADS);
struct crew callback_crew = CREW(callback_crew, "tandem-cl-call", 1);
