/* Serving calls on the host: one by one, with a handler, or with a handler on a thread of its own. */
#ifndef TANDEM_CHANNEL_SERVER_H
#define TANDEM_CHANNEL_SERVER_H

#include <pthread.h>
#include <stdlib.h>

#include "call.h"

/* A call that awaits its reply. */
typedef struct {
	void *bytes; /* the request, over which the reply is written; null if there is no call */
	uint32_t size, room;
	uint32_t position_;
} tandem_request;

/* Waits for a call. If there is none, port->status says why. A port may hold several, and reply to them in any order,
 * but until it does, no more than the channel's capacity of later calls can be made. */
TANDEM_FUNCTION_ tandem_request tandem_accept(tandem_port *port, uint64_t timeout_ns)
{
	tandem_request request = { NULL, 0, 0, 0 };
	if (!tandem_fits_(port, TANDEM_KIND_CALLS_, port->gate_.side == TANDEM_RECEIVERS))
		return request;
	for (tandem_span span; (span = tandem_await_span_(port, TANDEM_KIND_CALLS_, 1, timeout_ns)).count;) {
		tandem_call_header_ *call = (tandem_call_header_ *)span.elements;
		/* Acquire, paired with the caller's decision. */
		if (tandem_load_(&call->stage, TANDEM_ACQUIRE_) != TANDEM_ASKED_) {
			tandem_free_call_(*port, span.position_);
			continue;
		}
		request.bytes = call + 1;
		request.room = tandem_call_room_(port);
		request.size = tandem_min_(*(volatile uint32_t *)&call->size, request.room);
		request.position_ = span.position_;
		break;
	}
	return request;
}

/* Sends the first `size` bytes at request.bytes back, at most request.room; it never waits. False if the caller has
 * given up. */
TANDEM_FUNCTION_ bool tandem_reply(const tandem_port *port, tandem_request request, uint32_t size)
{
	if (!request.bytes)
		return false;
	tandem_call_header_ *call = tandem_call_at_(port, request.position_);
	call->size = size;
	if (!tandem_decide_call_(call, TANDEM_REPLIED_)) {
		tandem_free_call_(*port, request.position_);
		return false;
	}
	tandem_count_hold_(port->gate_, -1);
	tandem_notify_(tandem_gate_of_(port->gate_, TANDEM_SENDERS));
	return true;
}

/* Reads a request of `size` bytes, writes a reply of at most `room` bytes over it, and returns the reply's size. */
typedef uint32_t (*tandem_handler)(void *bytes, uint32_t size, uint32_t room, void *data);

/* Serves calls until none has come for `timeout_ns`, or the channel has ended, and returns which. With a timeout of 0
 * it suits an event loop. */
TANDEM_FUNCTION_ tandem_status tandem_serve(tandem_channel *calls, tandem_handler handler, void *data,
                                            uint64_t timeout_ns)
{
	tandem_port port = tandem_receiver(calls);
	for (tandem_request request; (request = tandem_accept(&port, timeout_ns)).bytes;)
		tandem_reply(&port, request, handler(request.bytes, request.size, request.room, data));
	return port.status;
}

/* A thread that serves calls. */
typedef struct {
	tandem_channel *calls_;
	tandem_handler handler_;
	void *data_;
	pthread_t thread_;
	tandem_status status_;
} tandem_server;

TANDEM_FUNCTION_ void *tandem_run_server_(void *argument)
{
	tandem_server *server = (tandem_server *)argument;
	server->status_ = tandem_serve(server->calls_, server->handler_, server->data_, TANDEM_FOREVER);
	return NULL;
}

/* Starts a thread that serves calls until the channel ends. Returns NULL if it cannot. */
TANDEM_FUNCTION_ tandem_server *tandem_server_start(tandem_channel *calls, tandem_handler handler, void *data)
{
	tandem_server *server = (tandem_server *)calloc(1, sizeof(*server));
	if (!server)
		return NULL;
	server->calls_ = calls;
	server->handler_ = handler;
	server->data_ = data;
	if (!pthread_create(&server->thread_, NULL, tandem_run_server_, server))
		return server;
	free(server);
	return NULL;
}

/* Closes the channel, lets the thread serve the calls that were made, and frees the server. Returns how the channel
 * ended, which is TANDEM_CLOSED if all went well. */
TANDEM_FUNCTION_ tandem_status tandem_server_stop(tandem_server *server)
{
	tandem_channel_close(server->calls_);
	pthread_join(server->thread_, NULL);
	tandem_status status = server->status_;
	free(server);
	return status;
}

#endif
