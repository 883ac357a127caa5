extern global int outside;
global int *global outside_address = &outside;
