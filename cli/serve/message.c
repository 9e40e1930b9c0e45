#include "serve/message.h"

#include "util/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;

/* A packet with room for one descriptor. It must not move. */
struct packet {
    struct msghdr header;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void packet_init(struct packet *packet, void *bytes, size_t size, bool has_descriptor)
{
    *packet = (struct packet){.data = {bytes, size}};
    packet->header = (struct msghdr){
        .msg_iov = &packet->data,
        .msg_iovlen = 1,
        .msg_control = has_descriptor ? packet->control : NULL,
        .msg_controllen = has_descriptor ? CMSG_LEN(sizeof(int)) : 0,
    };
}

static void spill(struct message_buffer *buffer, const unsigned char *bytes, size_t size)
{
    if (!buffer->has_memory && !buffer->has_failed) {
        buffer->memory = memfd_create("gpuimg", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        buffer->has_memory = buffer->memory >= 0;
        buffer->has_failed = buffer->memory < 0;
    }
    while (size > 0 && !buffer->has_failed) {
        const ssize_t written = write(buffer->memory, bytes, size);
        buffer->has_failed = written <= 0;
        bytes += written > 0 ? written : 0;
        size -= (size_t)written;
    }
}

void buffer_add(struct message_buffer *buffer, const void *bytes, size_t size)
{
    buffer->size += size;
    if (size > PACKET_SIZE - buffer->buffered) {
        spill(buffer, buffer->bytes, buffer->buffered);
        spill(buffer, bytes, size);
        buffer->buffered = 0;
    } else if (size > 0) {
        memcpy(buffer->bytes + buffer->buffered, bytes, size);
        buffer->buffered += size;
    }
}

bool buffer_send(struct message_buffer *buffer, int socket, bool may_wait)
{
    struct packet packet;
    packet_init(&packet, buffer->bytes, buffer->has_memory ? 1 : buffer->size, buffer->has_memory);
    if (buffer->has_memory) {
        spill(buffer, buffer->bytes, buffer->buffered);
        buffer->has_failed |= fcntl(buffer->memory, F_ADD_SEALS, seals) != 0;
        struct cmsghdr *control = (struct cmsghdr *)packet.control;
        *control = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(control), &buffer->memory, sizeof(int));
    }
    const int flags = MSG_NOSIGNAL | (may_wait ? 0 : MSG_DONTWAIT);
    const bool is_sent =
        !buffer->has_failed && TEMP_FAILURE_RETRY(sendmsg(socket, &packet.header, flags)) > 0;
    if (buffer->has_memory)
        close(buffer->memory);
    return is_sent;
}

/* The seals let whoever reads it trust that what has been checked stays so, and stays there. */
static bool map_memory(int memory, struct message *message)
{
    struct stat facts;
    const int found = fcntl(memory, F_GET_SEALS);
    if (found < 0 || (found & seals) != seals || fstat(memory, &facts) != 0)
        return false;
    void *bytes =
        mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, memory, 0);
    if (bytes == MAP_FAILED)
        return false;
    free(message->bytes);
    *message = (struct message){bytes, (size_t)facts.st_size, .is_mapped = true};
    return true;
}

static bool receive_into(int socket, struct message *message)
{
    struct packet packet;
    packet_init(&packet, message->bytes, PACKET_SIZE, true);
    const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &packet.header, MSG_CMSG_CLOEXEC));
    if (size < 0)
        return false;
    message->size = (size_t)size;
    const struct cmsghdr *control = CMSG_FIRSTHDR(&packet.header);
    if (!control || control->cmsg_type != SCM_RIGHTS || control->cmsg_len < CMSG_LEN(sizeof(int)))
        return size > 0 && !(packet.header.msg_flags & (MSG_TRUNC | MSG_CTRUNC));

    int memory = -1;
    memcpy(&memory, CMSG_DATA(control), sizeof memory);
    const bool is_mapped = map_memory(memory, message);
    close(memory);
    return is_mapped;
}

struct message *message_receive(int socket)
{
    struct message *message = new_items(1, sizeof *message);
    message->bytes = aligned_alloc(MESSAGE_ALIGNMENT, PACKET_SIZE);
    if (message->bytes && receive_into(socket, message))
        return message;
    message_free(message);
    return NULL;
}

void message_free(struct message *message)
{
    if (!message)
        return;
    if (message->is_mapped)
        munmap(message->bytes, message->size);
    else
        free(message->bytes);
    free(message);
}
