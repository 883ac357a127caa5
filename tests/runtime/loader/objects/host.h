#pragma once

/* The kernel `count` takes a pointer to this. */
struct host_result {
	int counter;
	char text[12];
	double cube_root, cosine;
	int *optional;
};
