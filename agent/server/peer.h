/* Who is at the other end of a loopback connection, by the kernel's word. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct peer_socket {
    uid_t uid;
    ino_t inode;
};

/*
 * Two ways to find the socket at the other end of `fd`. Both fail unless it is on loopback and still open:
 * the kernel reports a closed one as root's. The second is a hundred times slower, but works where netlink is
 * missing or forbidden.
 */
bool peer_find_by_netlink(int fd, struct peer_socket *peer);
bool peer_find_in_proc(int fd, struct peer_socket *peer);

/*
 * Whether it is another process of our own user. Our own sockets do not count: an application that can be
 * made to fetch a URL would otherwise hand its heap to anyone.
 */
bool peer_is_own_user(int fd);
