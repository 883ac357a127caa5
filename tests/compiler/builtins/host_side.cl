kernel void divide(global float *values)
{
	values[0] /= values[1];
	values[2] /= values[1];
	values[3] /= 2;
}

kernel void print(global float *values)
{
	printf("%.1f %.1f %g", values[0], values[1], values[2]);
}

#ifdef LIBRARY_NAMES
/* These are functions that code generation or the built-in functions call, and a table of libclc. */
constant int memcpy = 1;
global int memset = 2, fmodf = 3, tgammaf = 4, LOGE_TBL = 5, PIBITS_TBL = 6;
static global int memmove = 7;

typedef struct {
	int words[1024];
} block;

kernel void remainderf(global block *blocks, float large)
{
	blocks[1] = blocks[0];
	blocks[0] = (block){ 0 };
	global int *out = blocks[0].words;
	out[0] = memcpy + memset + fmodf + tgammaf + LOGE_TBL + PIBITS_TBL + memmove++;
	out[1] = fmod(large, 7);
	out[2] = remainder(large, 7);
	out[3] = rint(tgamma(large / 20));
	out[4] = rint(log1p(large) * 1000);
}
#endif
