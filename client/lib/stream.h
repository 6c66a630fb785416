/*
 * The bytes to and from one server. The rest of the library talks only to this, so that another
 * kind of stream can encrypt them. No call but stream_connect and stream_wait ever blocks.
 */
#ifndef LIB_STREAM_H
#define LIB_STREAM_H

#include <stdint.h>
#include <sys/types.h>

#include "proto/address.h"

struct stream;

/* Like send(2) and recv(2): a count, 0 at the end of input, or -1 with errno, such as EAGAIN. */
struct stream_kind {
    ssize_t (*send)(struct stream *stream, const char *bytes, size_t size);
    ssize_t (*receive)(struct stream *stream, char *bytes, size_t size);
    /* With `reset`, the server abandons the requests that it is still working on. */
    void (*close)(struct stream *stream, bool reset);
};

/* All zero is a stream that is closed. */
struct stream {
    const struct stream_kind *kind;
    int fd; /* To wait on. */
};

static inline bool stream_is_open(const struct stream *stream)
{
    return stream->kind != NULL;
}

/* A deadline for stream_connect and stream_wait. 0 is no wait, and a negative time no limit. */
int64_t deadline_in(int milliseconds);

/*
 * Opens a plain socket. Returns 0, or an errno with the stream closed. If not asked to `wait`, it
 * may return EINPROGRESS with the stream open; a failure then shows in the first send.
 */
int stream_connect(struct stream *stream, const struct address *address, bool wait,
                   int64_t deadline);

/* Waits for one of these poll(2) events. False if the deadline passed first. */
bool stream_wait(const struct stream *stream, short events, int64_t deadline);

/* Whether the server is known to have closed its end. */
bool stream_has_ended(const struct stream *stream);

/* One that is closed already is left alone. */
void stream_close(struct stream *stream, bool reset);

#endif
