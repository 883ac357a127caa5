/* tandem check: runs a program with the checker in it, and prints what that finds. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/protocol.h"
#include "tools/check/finding.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/cli/environment.h"
#include "tools/cli/relay.h"

#define FORMAT_VERSION 1

static const char usage[] =
        "Usage: tandem check [--json] [--] COMMAND [ARGUMENT...]\n"
        "\n"
        "Runs an OpenCL program on the CPU device, and reports its races, memory errors and hangs with their lines.\n"
        "Build the host with -g -fsanitize=thread to have its own accesses checked too. The exit status is 86 after\n"
        "an error, and otherwise COMMAND's.\n"
        "\n"
        "Options:\n"
        "  --json   also print the reports as JSON; COMMAND's standard output then goes to standard error\n"
        "\n"
        "Example:\n"
        "  cc -g -fsanitize=thread my_program.c -lOpenCL -o my_program && tandem check -- ./my_program\n";

struct session {
	int socket;
	bool has_used_opencl;
	json_t *findings, *keys;
	int errors, warnings;
};

static void take_finding(struct session *session, json_t *finding, bool is_error)
{
	char *key = finding_key(finding);
	if (!finding_is_intended(finding) && (!key || !json_object_get(session->keys, key))) {
		json_object_set_new(session->keys, key, json_null());
		json_array_append(session->findings, finding);
		(*(is_error ? &session->errors : &session->warnings))++;
		finding_print(finding);
	}
	free(key);
	json_decref(finding);
}

/* Anyone can connect to a name in the abstract namespace. */
static void serve(struct session *session, int connection)
{
	static char message[CHECK_MESSAGE_BYTES + 1];
	struct ucred peer;
	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) ||
	    (peer.uid != geteuid() && geteuid() != 0))
		return;
	ssize_t bytes = recv(connection, message, CHECK_MESSAGE_BYTES, 0);
	if (bytes <= 0)
		return;
	message[bytes] = '\0';
	session->has_used_opencl = true;
	if (message[0] != TAG_START)
		take_finding(session, finding_read(message, bytes, peer.pid), message[0] == TAG_ERROR);
}

static void *listen_to_program(void *argument)
{
	struct session *session = argument;
	for (int connection; (connection = TEMP_FAILURE_RETRY(accept4(session->socket, NULL, NULL, SOCK_CLOEXEC))) >= 0;
	     close(connection))
		serve(session, connection);
	return NULL;
}

/* Bound to no name, a socket gets a free one. */
static bool open_socket(struct session *session)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	session->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (session->socket < 0 || bind(session->socket, (struct sockaddr *)&address, sizeof(sa_family_t)) ||
	    getsockname(session->socket, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }) ||
	    listen(session->socket, SOMAXCONN))
		return !cli_error("cannot open a socket for the reports: %s", strerror(errno));
	return !setenv(CHECK_SOCKET_VARIABLE, address.sun_path + 1, 1);
}

static bool prepare_environment(void)
{
	char library[PATH_MAX];
	unsetenv("TANDEM_WATCHDOG_MS"); /* checked kernels are slow */
	unsetenv("DEBUGINFOD_URLS");    /* or the program would wait for a server whenever it reports */
	return cli_find_part(PREFIX_CHECK, library) && add_to_search_path(PREFIX_CHECK_FOLDER, FIRST) &&
	       add_library("LD_PRELOAD", ":", PREFIX_CHECK) &&
	       (strstr(getenv("OPENCL_LAYERS") ?: "", library) || add_to_list("OPENCL_LAYERS", ":", library, FIRST)) &&
	       add_to_list("ASAN_OPTIONS", ":", "verify_asan_link_order=0", FIRST) && lend_loader() &&
	       offer_python_module() && cli_select_tandem_opencl();
}

/* Returns the wait status, or -1. */
static int run_program(struct session *session, char **command)
{
	sigset_t callers;
	relay_hold_signals(&callers);
	pthread_t listener;
	int error = pthread_create(&listener, NULL, listen_to_program, session), status = -1;
	if (!error) {
		status = relay_run(command, &callers);
		error = errno;
		shutdown(session->socket, SHUT_RDWR);
		pthread_join(listener, NULL);
	}
	if (status < 0)
		cli_error("cannot start %s: %s", command[0], strerror(error));
	return status;
}

static int check(char **command, bool as_json)
{
	struct session session = { .findings = json_array(), .keys = json_object() };
	if (!prepare_environment() || !open_socket(&session))
		return EXIT_FAILURE;
	int output = as_json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	if (as_json)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	int status = run_program(&session, command);
	if (as_json) {
		dup2(output, STDOUT_FILENO);
		json_t *all = json_pack("{s:i, s:i, s:i, s:O}", "version", FORMAT_VERSION, "errors", session.errors,
		                        "warnings", session.warnings, "reports", session.findings);
		cli_print_json(all);
		json_decref(all);
		fflush(stdout);
	}
	json_decref(session.findings);
	json_decref(session.keys);
	if (status < 0)
		return EXIT_FAILURE;
	if (!session.has_used_opencl && !status)
		cli_error(
		        "nothing was checked: the program did not use OpenCL through an ICD loader that knows layers");
	if (WIFSIGNALED(status) && (!session.errors || WTERMSIG(status) == SIGINT))
		return relay_die_by(WTERMSIG(status));
	return session.errors ? CHECK_EXIT_STATUS : WEXITSTATUS(status);
}

int command_check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	bool as_json = false;
	for (int option; (option = cli_next_option(argc, argv, "+h", options)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option != 'j')
			return EXIT_USAGE;
		as_json = true;
	}
	return optind == argc ? cli_usage_error("no command to run") : check(argv + optind, as_json);
}
