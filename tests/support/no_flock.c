// Preloaded, it makes every file system seem to lack flock, as some Lustre and NFS mounts do.

#include <errno.h>
#include <stdlib.h>

int flock(int descriptor, int operation) {
  (void)descriptor;
  (void)operation;
  errno = atoi(getenv("FLOCK_ERRNO"));
  return -1;
}
