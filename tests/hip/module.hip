/* A code object that the tests load by its path. It needs none of HIP's headers, which are slow to compile. */
extern "C" {

__attribute__((device)) int own_digit = 8;

__attribute__((global)) void append_own_digit(int *numbers)
{
	int id = __builtin_amdgcn_workitem_id_x();
	numbers[id] = 10 * numbers[id] + own_digit;
}
}
