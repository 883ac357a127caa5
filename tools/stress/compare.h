/* tandem stress compare: what changed between two reports. */
#pragma once

int command_stress_compare(int argc, char **argv);
