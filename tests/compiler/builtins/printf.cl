#pragma OPENCL EXTENSION cl_amd_printf : enable

kernel void formats(global int *seven)
{
	int n = *seven;
	char word[] = { 'o', 'k', 0 };
	printf("plain 100%%\n");
	printf("%d %+5i %-4u| %#o %#X %hhd %hu %ld %c\n", -n, n, n, n + 1, 255, 255, -1, LONG_MIN, 'a' + n);
	printf("%.2f %e %g %a %F\n", n / 2.0f, 1e10, 0.5f, 1.0, INFINITY);
	printf("%v2hhx %v3hd %v4hlu %.1v2hlf %v2lg\n", (uchar2)(0xfa, n), (short3)(-1, 0, n), (uint4)n,
	       (float2)(n, 0.5f), (double2)(1e100, n));
	printf("%5s|%-5.2s|%s|%s|%*.*f\n", "abc", "abc", "", word, n, 1, 2.0);
	printf(n ? "chosen %s\n" : "%d", n > 1 ? "at run time" : "?");
}

kernel void from_every_work_item(global int *statuses)
{
	statuses[get_global_id(0)] = 1 + printf("<%03d>", (int)get_global_id(0));
}
