#include <stdio.h>
#include <tandem/hsa_ext.h>

int main(void)
{
	hsa_signal_t signal;
	if (hsa_init() != HSA_STATUS_SUCCESS || hsa_signal_create(40, 0, NULL, &signal) != HSA_STATUS_SUCCESS) {
		puts(tandem_last_error());
		return 1;
	}
	hsa_signal_add_screlease(signal, 2);
	printf("%ld\n", hsa_signal_load_scacquire(signal));
	return hsa_shut_down() != HSA_STATUS_SUCCESS;
}
