#include "server/peer.h"

#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

struct pair {
    int client;
    int server;
};

/* An IPv6 client reaches an IPv4 server by a mapped address, as Java's sockets do. */
static struct pair connect_pair(int client_family)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, &address, sizeof(address)), 0);
    assert_int_equal(listen(listener, 1), 0);
    getsockname(listener, &address, &(socklen_t){ sizeof(address) });
    struct sockaddr_in6 mapped = { .sin6_family = AF_INET6, .sin6_port = address.sin_port };
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &mapped.sin6_addr);

    int client = socket(client_family, SOCK_STREAM, 0);
    if (client < 0)
        skip();
    assert_int_equal(client_family == AF_INET ? connect(client, &address, sizeof(address))
                                              : connect(client, &mapped, sizeof(mapped)),
                     0);
    struct pair pair = { client, accept(listener, NULL, NULL) };
    close(listener);
    return pair;
}

static void check_lookup(bool (*find)(int, struct peer_socket *), int client_family)
{
    struct pair pair = connect_pair(client_family);
    struct stat client;
    struct peer_socket peer;
    fstat(pair.client, &client);
    assert_true(find(pair.server, &peer));
    assert_int_equal(peer.uid, geteuid());
    assert_int_equal(peer.inode, client.st_ino);
    close(pair.client);
    assert_false(find(pair.server, &peer));
    close(pair.server);
}

static void both_lookups_find_an_open_peer_and_no_closed_one(void **state)
{
    (void)state;
    check_lookup(peer_find_by_netlink, AF_INET);
    check_lookup(peer_find_in_proc, AF_INET);
    check_lookup(peer_find_by_netlink, AF_INET6);
    check_lookup(peer_find_in_proc, AF_INET6);
}

static void a_socket_counts_only_when_another_process_alone_holds_it(void **state)
{
    (void)state;
    struct pair pair = connect_pair(AF_INET);
    pid_t child = fork();
    if (child == 0) {
        close(pair.server);
        _exit((int)read(pair.client, &(char){ 0 }, 1));
    }
    bool while_shared = peer_is_own_user(pair.server);
    close(pair.client);
    bool afterwards = peer_is_own_user(pair.server);
    close(pair.server);
    waitpid(child, NULL, 0);
    assert_false(while_shared);
    assert_true(afterwards);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_lookups_find_an_open_peer_and_no_closed_one),
        cmocka_unit_test(a_socket_counts_only_when_another_process_alone_holds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
