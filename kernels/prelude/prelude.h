/* Every program is compiled with this in front of it. */
#pragma clang system_header

/* Tells clang of the extensions that it does not know, so that it accepts their pragmas. */
__DECLARE_EXTENSIONS

/* cl_tandem_signal: change an HSA signal, with release order for all devices, and wake the threads that wait for it. */
void tandem_signal_add(ulong signal, long value);
void tandem_signal_store(ulong signal, long value);

/* Also cl_tandem_signal: a hint that the work-item is waiting, and may sleep for about this long. 0 only pauses. */
void tandem_sleep(uint ns);
