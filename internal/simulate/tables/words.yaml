# In a line, {name} is a word from one of these lists, {1-99} a number, {x16} sixteen hex digits,
# {node} and {nid} the node concerned, {peer} another node, {unix} the time, and {{ a brace.
# With an equals sign, as in {=program}, the value stays the same throughout an episode.
words:
  program: [python, python3, vasp_std, lmp_mpi, namd2, wrf.exe, cp2k.popt, gmx_mpi, pw.x, a.out, nwchem, xhpl, cesm.exe, su3_rmd, chroma, MATLAB, R, julia, enzo, amrex3d, qmcpack, flash4, java, main, solver]
  user: [u1041, u2277, u3105, u4460, u5812, u6093, u7738, root]
  fs: [snx11014, snx11091, snx11207, scratch, work, cls02]
  mount: [/global/homes, /global/project, /home, /opt/apps, /lus/work]
  osc: [ost_connect, ost_write, ost_read, obd_ping, ldlm_enqueue, mds_getxattr, ost_statfs]
  function: [schedule_timeout, do_page_fault, handle_mm_fault, __alloc_pages_nodemask, filemap_fault, system_call_fastpath, vfs_read, kthread, worker_thread, shrink_zone, try_to_free_pages, do_exit, process_one_work, __do_softirq, native_queued_spin_lock_slowpath, mutex_lock, do_sys_open, kmem_cache_alloc, wait_for_completion, unmap_vmas]
  module: [dvsipc, dvsof, lustre, ptlrpc, osc, obdclass, lnet, xpmem, mdc]
  task: [kthreadd, ksoftirqd/3, kworker/7:1, migration/2, kswapd0, ptlrpcd_4, ldlm_bl_02, khelper, init, munged, slurmd, rpciod, kblockd, watchdog/5]
  library: [libc-2.26.so, libc.so.6, libmpich.so.3, libpthread-2.22.so, libm-2.17.so, libhdf5.so.103]
  test: [Filesystem_Test, Application_Exited_Check, Apinit_Ping, Free_Memory_Check, Plugin, Reservation]
  hsn: ["cxi0[hsn0]", "cxi1[hsn1]", "cxi2[hsn2]", "cxi3[hsn3]"]
  unit: [Cleanup of Temporary Directories, Rotate log files, Discard unused blocks, Time & Date Service, Hostname Service, system activity accounting tool]
  # One-off phrases are put together from these.
  daemon: [udevd, rpcbind, ntpd, munged, ldmsd, automount, dbus, irqbalance, rsyslogd, nscd, xinetd, ipmievd, smartd, lldpad, rpc.statd, chronyd, sssd, multipathd, acpid, auditd, epilog, prolog, xfs, nfs, cgroup, usb, bonding, hugetlbfs, loop, squashfs, overlayfs, perf]
  verb: [reloading, ignoring, registered, released, cannot open, failed to read, skipping, updated, waiting for, removing, created, retrying, unable to find, closing, disabled, enabling, found, lost, flushed, timed out on, rejected, checking, error in, mounted]
  adjective: [stale, default, unknown, local, cached, duplicate, empty, deprecated, remote, idle, invalid, pending, shared, legacy, spare, missing]
  noun: [socket, lease, handle, table, policy, mapping, queue, profile, device, session, lock, route, quota, key, journal, timer, buffer, volume, sensor, option, reservation, image, counter, peer]
