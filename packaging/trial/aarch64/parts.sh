# The parts of an emulated Arm machine, each made once in the present folder.
# shellcheck shell=bash

readonly CROSS_CC=$PWD/gcc/usr/bin/aarch64-linux-gnu-gcc-12

# unpack FOLDER PACKAGE...
unpack() {
    local package
    rm -rf "$1.new"
    mkdir "$1.new"
    (cd "$1.new" && apt-get -qq -o APT::Sandbox::User=root download "${@:2}")
    for package in "$1.new"/*.deb; do
        dpkg --extract "$package" "$1.new"
    done
    mv "$1.new" "$1"
}

# Debian's cross gcc cannot be installed beside gcc-multilib, which the tests need.
make_compiler() {
    [[ ! -d gcc ]] || return 0
    unpack gcc {gcc,cpp}-12-aarch64-linux-gnu libgcc-12-dev-arm64-cross
    ln -s /usr/aarch64-linux-gnu gcc/usr
}

make_kernel() {
    local make=(make --silent --directory=linux/usr/src/linux-source-6.1 ARCH=arm64
        CROSS_COMPILE=aarch64-linux-gnu- CC="$CROSS_CC")
    [[ ! -f Image ]] || return 0
    rm -rf linux
    unpack linux linux-source-6.1
    tar --extract --directory=linux/usr/src --file=linux/usr/src/linux-source-6.1.tar.xz
    "${make[@]}" KCONFIG_ALLCONFIG="$HERE/kernel.config" allnoconfig
    "${make[@]}" --jobs="${JOBS:-$(nproc)}" Image
    cp linux/usr/src/linux-source-6.1/arch/arm64/boot/Image .
    rm -rf linux
}

# The packages are only unpacked, as none of their programs can run here. The root is also what
# siteprof is built against.
make_root() {
    local packages=(bash coreutils dash findutils grep sed mawk util-linux mount hostname libc-bin iproute2 jq
        bats libunwind-dev libopenblas0-serial python3-minimal)
    [[ ! -d root ]] || return 0
    mapfile -t -O ${#packages[@]} packages < <("$HERE/../../packages" list build sandbox |
        grep -v -x -e gcc -e make -e protobuf-c-compiler)
    rm -rf root.new
    list_archives | sed 's/.*/deb & main/' |
        mmdebstrap --quiet --variant=extract --architectures=arm64 --skip=check/qemu \
            --aptopt="$(apt-config dump Acquire::http Acquire::Check-Valid-Until Acquire::Check-Date)" \
            --include="${packages[*]}" "$SUITE" root.new -
    configure_root root.new
    mv root.new root
}

# configure_root ROOT   Does the little that is needed of the packages' scripts.
configure_root() {
    local link
    find "$1/usr/lib/aarch64-linux-gnu" -maxdepth 1 -lname '/*' | while read -r link; do
        ln -sfr "$1$(readlink "$link")" "$link"
    done
    ln -s mawk "$1/usr/bin/awk"
    for link in "$1"/usr/sbin/slurm*-wlm; do
        ln -sr "$link" "${link%-wlm}"
    done
    mkdir -p "$1/srv"
    echo '127.0.0.1 localhost arm' >"$1/etc/hosts"
    printf '%s\n' root:x:0:0::/root:/bin/sh ada:x:1000:1000::/tmp:/bin/sh >"$1/etc/passwd"
    printf '%s\n' root:x:0: ada:x:1000: >"$1/etc/group"
}

# build_siteprof SOURCE   Its man pages are left out, since they are made by running it.
build_siteprof() {
    local build=$PWD/root/srv/build
    make --silent --directory="$1" --jobs="${JOBS:-$(nproc)}" BUILD="$build" WERROR=1 \
        CC="$CROSS_CC --sysroot=$PWD/root" AR=aarch64-linux-gnu-ar \
        --assume-old="$build/share/man/man5/siteprof.conf.5" all aarch64-trial-products
    rm -rf root/srv/siteprof
    mkdir root/srv/siteprof
    (cd "$1" && cp -r --parents packaging/trial tests/support/*.bash "$OLDPWD/root/srv/siteprof")
}

boot() {
    qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on,sve=off -accel tcg -m 3G -nic none \
        -display none -monitor none -serial stdio -no-reboot -kernel Image \
        -fsdev local,id=root,path=root,security_model=none,multidevs=remap \
        -device virtio-9p-device,fsdev=root,mount_tag=/dev/root \
        -append "quiet panic=-1 rw rootfstype=9p rootflags=trans=virtio,cache=loose,msize=512000
                 init=/bin/bash -- /srv/siteprof/packaging/trial/aarch64/inside.sh" </dev/null
}
