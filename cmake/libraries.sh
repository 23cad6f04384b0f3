#!/usr/bin/env bash
# Builds Mbed TLS, libwebsockets, json-c and zstd as static, position-independent archives, and prints the
# prefix that holds them. Distributions' own archives cannot be linked into a shared library, and their
# shared ones would bring OpenSSL into the profiled JVM.
#
# The sources come from $JSPIKE_SOURCES if it is set, from Debian 13's source packages on Debian, and from
# pinned upstream releases elsewhere. docs/building.md has the details.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${JSPIKE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jspike}
flags="-O2 -ffunction-sections -fdata-sections -fvisibility=hidden"

# name, archive, SHA-256, address
releases="
mbedtls mbedtls-3.6.6.tar.bz2 8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-3.6.6/mbedtls-3.6.6.tar.bz2
libwebsockets libwebsockets-4.3.5.tar.gz 87f99ad32803ed325fceac5327aae1f5c1b417d54ee61ad36cffc8df5f5ab276 https://github.com/warmcat/libwebsockets/archive/refs/tags/v4.3.5.tar.gz
json-c json-c-0.18.tar.gz 876ab046479166b869afc6896d288183bbc0e5843f141200c677b3e8dfb11724 https://s3.amazonaws.com/json-c_releases/releases/json-c-0.18.tar.gz
zstd zstd-1.5.7.tar.gz eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3 https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz"

die() {
    echo "$*" >&2
    exit 1
}

unpack() { # archive, SHA-256, name
    sha256sum --check --status <<<"$2  $1" || die "$1 is not the pinned release (SHA-256 $2); delete or replace it"
    mkdir "$work/$3"
    tar -xf "$1" -C "$work/$3" --strip-components=1 --no-same-owner
}

take_from_folder() {
    while read -r name archive hash address; do
        if [[ -d $JSPIKE_SOURCES/$name ]]; then
            cp -RL "$JSPIKE_SOURCES/$name" "$work/$name"
            chmod -R u+w "$work/$name"
        elif [[ -f $JSPIKE_SOURCES/$archive ]]; then
            unpack "$JSPIKE_SOURCES/$archive" "$hash" "$name"
        else
            die "$JSPIKE_SOURCES holds neither $archive nor a folder $name; download $address under that name"
        fi
    done <<<"${releases#$'\n'}"
}

take_from_upstream() {
    mkdir -p "$cache/archives"
    while read -r name archive hash address; do
        local file=$cache/archives/$archive
        if [[ ! -f $file ]]; then
            curl -fsSL --retry 2 -o "$file.part" "$address" ||
                die "cannot download $address; put the archives in a folder and name it in JSPIKE_SOURCES"
            mv "$file.part" "$file"
        fi
        unpack "$file" "$hash" "$name"
    done <<<"${releases#$'\n'}"
}

# A private apt state, on the machine's own mirror: needs no root and changes no system file. apt checks the
# signatures and applies Debian's security patches.
take_from_debian() {
    local state=$cache/debian
    mkdir -p "$state"/{lists/partial,cache,none,archives}
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        sed -nE "s/^(\S+) $codename(-security)? main$/deb-src \1 trixie\2 main/p" | sort -u >"$state/sources.list"
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/apt.conf"
    local apt=(apt-get -qq -c "$state/apt.conf" -o "Dir::Etc::SourceList=$state/sources.list"
        -o "Dir::Etc::SourceParts=$state/none" -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache")
    cd "$state/archives"
    { "${apt[@]}" update && "${apt[@]}" source --only-source --download-only mbedtls libwebsockets json-c libzstd; } \
        >>"$log" 2>&1 || die "apt cannot fetch Debian 13's sources (see $log); set JSPIKE_SOURCES=upstream or to a folder"
    for name in mbedtls libwebsockets json-c zstd; do
        dpkg-source --no-copy -x "$(printf '%s\n' ./*"$name"_*.dsc | sort -V | tail -1)" "$work/$name" >>"$log" 2>&1 ||
            die "cannot unpack Debian's source of $name; see $log"
    done
}

build() { # source folder, CMake options
    local source=$work/$1
    shift
    {
        cmake -S "$source" -B "$source/out" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-DNDEBUG \
            -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
            -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
            -DCMAKE_C_FLAGS="$flags -I\"$prefix/include\" -DMBEDTLS_USER_CONFIG_FILE='<mbedtls_user_config.h>'" \
            "$@" && cmake --build "$source/out" -j "$(nproc)" && cmake --install "$source/out"
    } >>"$log" 2>&1 || die "building $source failed; see $log"
}

edit() { # file, pattern, replacement
    grep -qE "$2" "$1" || die "$1 is not as expected; use libwebsockets 4.3"
    sed -i -E "s/$2/$3/" "$1"
}

build_all() {
    install -D -m 644 "$here/mbedtls_user_config.h" "$prefix/include/mbedtls_user_config.h"
    build mbedtls -DENABLE_PROGRAMS=OFF -DENABLE_TESTING=OFF -DGEN_FILES=OFF -DMBEDTLS_FATAL_WARNINGS=OFF
    # With signed characters, its strict parser takes every byte of non-ASCII text for a control.
    flags="$flags -funsigned-char" build json-c -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF -DBUILD_APPS=OFF -DDISABLE_WERROR=ON \
        -DDISABLE_EXTRA_LIBS=ON -DDISABLE_THREAD_LOCAL_STORAGE=ON -DHAVE_ARC4RANDOM=0
    # Its CMake project would demand a C++ compiler.
    CFLAGS="$flags -fPIC" make -C "$work/zstd/lib" -j "$(nproc)" libzstd.a-release \
        ZSTD_LEGACY_SUPPORT=0 ZSTD_LIB_DICTBUILDER=0 ZSTD_LIB_DEPRECATED=0 >>"$log" 2>&1 ||
        die "building zstd failed; see $log"
    cp "$work/zstd/lib/libzstd.a" "$prefix/lib"
    cp "$work"/zstd/lib/zstd{,_errors}.h "$prefix/include"

    # As released, libwebsockets writes 1460-byte TLS records, holds Mbed TLS to TLS 1.2, and wakes every
    # 30 s for chores that we do not need.
    local shim=$work/libwebsockets/lib/tls/mbedtls/wrapper
    edit "$shim/library/ssl_lib.c" '(define SSL_SEND_DATA_MAX_LENGTH) 1460' '\1 16384'
    edit "$shim/platform/ssl_pm.c" 'ret = mbedtls_ssl_setup\(' \
        'mbedtls_ssl_conf_max_tls_version(\&ssl_pm->conf, MBEDTLS_SSL_VERSION_TLS1_3); &'
    edit "$work/libwebsockets/lib/plat/unix/unix-init.c" '30 \* LWS_US_PER_SEC' '86400 * LWS_US_PER_SEC'
    build libwebsockets -DLWS_WITH_MBEDTLS=ON -DLWS_MBEDTLS_INCLUDE_DIRS="$prefix/include" \
        -DMBEDTLS_LIBRARY="$prefix/lib/libmbedtls.a" -DMBEDX509_LIBRARY="$prefix/lib/libmbedx509.a" \
        -DMBEDCRYPTO_LIBRARY="$prefix/lib/libmbedcrypto.a" -DLWS_STATIC_PIC=ON -DDISABLE_WERROR=ON \
        -DLWS_WITHOUT_TESTAPPS=ON -DLWS_IPV6=ON -DLWS_AVOID_SIGPIPE_IGN=ON -DLWS_HAVE_LIBCAP=0 \
        -DLWS_HAVE_SYS_CAPABILITY_H=0 \
        -DLWS_WITH_{SHARED,HTTP2,MINIMAL_EXAMPLES,EVLIB_PLUGINS,NETLINK,UDP,SYS_SMD,SYS_STATE,CONMON}=OFF \
        -DLWS_WITH_{TLS_SESSIONS,LEJP,LEJP_CONF,DIR,LWSAC,CACHE_NSCOOKIEJAR,HTTP_BASIC_AUTH}=OFF \
        -DLWS_{CLIENT_HTTP_PROXYING,SSL_CLIENT_USE_OS_CA_CERTS,LOG_TAG_LIFECYCLE}=OFF
}

# shellcheck source=/dev/null
read -r system codename < <(. /etc/os-release && echo "$ID ${VERSION_CODENAME:-}") || system=unknown
case ${JSPIKE_SOURCES:-} in
upstream) route=upstream ;;
'') [[ $system == debian ]] && route=debian || route=upstream ;;
*) route=folder ;;
esac

recipe=$({
    cat "$0" "$here/mbedtls_user_config.h"
    "${CC:-cc}" -dumpmachine
    echo "$route ${JSPIKE_SOURCES:-} $system $codename"
} | sha256sum | cut -c1-16)
prefix=$cache/libraries-$recipe
log=$prefix.log

mkdir -p "$cache"
exec 9>"$cache/lock"
[[ -f $prefix/complete ]] || flock 9
if [[ ! -f $prefix/complete ]]; then
    echo "Building the libraries once, in $prefix; this takes a minute or two" >&2
    work=$(mktemp -d "$cache/work-XXXXXX")
    trap 'rm -rf "$work"' EXIT
    : >"$log"
    "take_from_$route"
    build_all
    touch "$prefix/complete"
fi
echo "$prefix"
