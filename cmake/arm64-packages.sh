#!/usr/bin/env bash
# usage: arm64-packages.sh FOLDER PACKAGE...
# Unpacks the system's arm64 packages in FOLDER, without their dependencies. The apt state is private, so this
# needs no root and adds no architecture to dpkg.
set -euo pipefail

root=$1
shift
missing=()
for package; do
    [[ -f $root/unpacked/$package ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Unpacking ${missing[*]} for arm64 in $root" >&2
mkdir -p "$root/unpacked"
state=$(mktemp -d "$root/apt-XXXXXX")
trap 'rm -rf "$state"' EXIT
cd "$state"
mkdir -p lists/partial cache none
: >status
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf

# shellcheck source=/dev/null
codename=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt expands these
apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
    sed -nE "s/^\S+ $codename(-security)? main$/deb &/p" | sort -u >sources.list
apt=(apt-get -qq -c "$state/apt.conf" -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)" -o "Dir::Etc::SourceList=$state/sources.list"
    -o "Dir::Etc::SourceParts=$state/none" -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status"
    -o "Dir::Cache=$state/cache")
if ! { "${apt[@]}" update && "${apt[@]}" download "${missing[@]}"; }; then
    echo "apt cannot fetch arm64 packages from this system's mirror; see docs/building.md" >&2
    exit 1
fi
for package in "${missing[@]}"; do
    dpkg-deb -x "$package"_*.deb "$root"
    touch "$root/unpacked/$package"
done
