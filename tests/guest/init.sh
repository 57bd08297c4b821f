#!/busybox sh
# The guest's first process. It runs the job that in-guest.sh left, and turns the guest off.
# shellcheck shell=dash
set -e
trap '/busybox poweroff -f' EXIT
/busybox mkdir -p /bin /proc /host /changes /guest
/busybox mount -t proc proc /proc
/busybox --install -s /bin

# /dev/video0 has the single-planar API and /dev/video1 the multi-planar one. Each is a webcam.
cameras='n_devs=2 multiplanar=1,2 node_types=1,1 num_inputs=1,1'
while read -r module; do
    case $module in
    vivid) insmod "/$module.ko" "$cameras" ;;
    *) insmod "/$module.ko" ;;
    esac
done </modules

share() {
    mkdir -p "$2"
    mount -t 9p -o "trans=virtio,msize=512000,$3" "$1" "$2"
}

# The machine's files, under a layer that takes the guest's writes and goes with it.
share root /host ro,cache=loose
mount -t tmpfs tmpfs /changes
mkdir /changes/files /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/files,workdir=/changes/work overlay /guest
mount -t proc proc /guest/proc
mount -t sysfs sysfs /guest/sys
mount -t devtmpfs devtmpfs /guest/dev
ln -s /proc/self/fd /guest/dev/fd
mkdir /guest/dev/shm
mount -t tmpfs tmpfs /guest/dev/shm
share job /guest/dev/job cache=none
share kernels /guest/dev/kernels cache=mmap

job=/guest/dev/job
status=0
chroot /guest /bin/bash /dev/job/command </guest/dev/null >$job/stdout 2>$job/stderr || status=$?
echo $status >$job/status
sync
