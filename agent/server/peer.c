#include "server/peer.h"

#include <dirent.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { OVERFLOW_UID = 65534 };

/* An IPv4 address is held in its IPv6-mapped form, which is how the kernel lists Java's sockets. */
struct end {
    struct in6_addr address;
    in_port_t port; /* in network order */
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

static struct end end_of(const union socket_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return (struct end){ address->ipv6.sin6_addr, address->ipv6.sin6_port };
    return (struct end){ { .s6_addr32 = { 0, 0, htonl(0xffff), address->ipv4.sin_addr.s_addr } },
                         address->ipv4.sin_port };
}

static bool is_ipv4(const struct end *end)
{
    return IN6_IS_ADDR_V4MAPPED(&end->address);
}

static bool loopback_ends(int fd, struct end *theirs, struct end *ours)
{
    union socket_address remote = { 0 }, local = { 0 };
    if (getpeername(fd, &remote.any, &(socklen_t){ sizeof(remote) }) != 0 ||
        getsockname(fd, &local.any, &(socklen_t){ sizeof(local) }) != 0)
        return false;
    *theirs = end_of(&remote);
    *ours = end_of(&local);
    return is_ipv4(theirs) ? theirs->address.s6_addr[12] == IN_LOOPBACKNET
                           : IN6_IS_ADDR_LOOPBACK(&theirs->address);
}

static void copy_address(uint32_t words[4], const struct end *end)
{
    if (is_ipv4(end))
        words[0] = end->address.s6_addr32[3];
    else
        memcpy(words, &end->address, sizeof(end->address));
}

bool peer_find_by_netlink(int fd, struct peer_socket *peer)
{
    struct end theirs, ours;
    if (!loopback_ends(fd, &theirs, &ours))
        return false;
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        { .nlmsg_len = sizeof(request), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST },
        { .sdiag_family = is_ipv4(&theirs) ? AF_INET : AF_INET6,
          .sdiag_protocol = IPPROTO_TCP,
          .idiag_states = 1 << TCP_ESTABLISHED,
          .id = { .idiag_sport = theirs.port,
                  .idiag_dport = ours.port,
                  .idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } } },
    };
    copy_address(request.body.id.idiag_src, &theirs);
    copy_address(request.body.id.idiag_dst, &ours);
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer;

    int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (netlink < 0)
        return false;
    bool answered = send(netlink, &request, sizeof(request), 0) == sizeof(request) &&
                    recv(netlink, &answer, sizeof(answer), 0) == sizeof(answer);
    close(netlink);
    if (!answered || answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return false;
    *peer = (struct peer_socket){ answer.body.idiag_uid, answer.body.idiag_inode };
    return answer.body.idiag_state == TCP_ESTABLISHED && peer->inode != 0;
}

/* /proc/net/tcp6 prints all four words of an address, and /proc/net/tcp the last. */
static char *print_end(char *at, const struct end *end, int first_word)
{
    for (int word = first_word; word < 4; word++)
        at += sprintf(at, "%08X", end->address.s6_addr32[word]);
    return at + sprintf(at, ":%04X ", ntohs(end->port));
}

static bool find_in_table(const char *path, int first_word, const struct end *theirs, const struct end *ours,
                          struct peer_socket *peer)
{
    char key[96] = ": ";
    sprintf(print_end(print_end(key + 2, theirs, first_word), ours, first_word), "%02X ", TCP_ESTABLISHED);
    FILE *table = fopen(path, "re");
    if (!table)
        return false;
    bool found = false;
    for (char line[512]; !found && fgets(line, sizeof(line), table);) {
        const char *match = strstr(line, key);
        unsigned long inode = 0;
        found =
            match && sscanf(match + strlen(key), "%*s %*s %*s %u %*s %lu", &peer->uid, &inode) == 2 && inode;
        peer->inode = inode;
    }
    fclose(table);
    return found;
}

bool peer_find_in_proc(int fd, struct peer_socket *peer)
{
    struct end theirs, ours;
    return loopback_ends(fd, &theirs, &ours) &&
           ((is_ipv4(&theirs) && find_in_table("/proc/net/tcp", 3, &theirs, &ours, peer)) ||
            find_in_table("/proc/net/tcp6", 0, &theirs, &ours, peer));
}

static bool peer_find(int fd, struct peer_socket *peer)
{
    return peer_find_by_netlink(fd, peer) || peer_find_in_proc(fd, peer);
}

/* True also when we cannot tell. */
static bool may_be_own_socket(ino_t inode)
{
    char wanted[40], target[40];
    int length = snprintf(wanted, sizeof(wanted), "socket:[%lu]", (unsigned long)inode);
    DIR *descriptors = opendir("/proc/thread-self/fd");
    if (!descriptors)
        return true;
    bool found = false;
    for (struct dirent *entry; !found && (entry = readdir(descriptors));)
        found = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target)) == length &&
                memcmp(target, wanted, length) == 0;
    closedir(descriptors);
    return found;
}

/* Within a user namespace, every user who is not mapped into it appears as the overflow uid. */
static bool uid_is_ambiguous(uid_t uid)
{
    if (uid != OVERFLOW_UID)
        return false;
    unsigned long mapped = 0;
    FILE *map = fopen("/proc/self/uid_map", "re");
    bool all_mapped = map && fscanf(map, "%*u %*u %lu", &mapped) == 1 && mapped == UINT32_MAX;
    if (map)
        fclose(map);
    return !all_mapped;
}

bool peer_is_own_user(int fd)
{
    struct peer_socket peer, again;
    if (!peer_find(fd, &peer) || peer.uid != geteuid() || uid_is_ambiguous(peer.uid))
        return false;
    /* One of our own that was closed during the search would be missed by it, so it must still be open. */
    return !may_be_own_socket(peer.inode) && peer_find(fd, &again) && again.inode == peer.inode;
}
