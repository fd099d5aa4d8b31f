#include "filter/exempt_mail.h"

#include "base/locking.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The file is a hash table of a fixed size. A full bucket loses its oldest entry. */
enum { BUCKETS = 1 << 15, BUCKET_ENTRIES = 8 };

/* Mail servers give up on a queued message after five days. */
#define LIFETIME (6 * G_TIME_SPAN_DAY)

typedef struct Entry {
    Digest key;
    int64_t added; /* microseconds since 1970 */
} Entry;

typedef struct Bucket {
    Entry entries[BUCKET_ENTRIES]; /* the newest first */
} Bucket;

static GMutex file_mutex;

static int open_file(const char *database, int flags)
{
    g_autofree char *path = g_strconcat(database, "-exempt", NULL);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static off_t bucket_offset(Digest key)
{
    return (key.bytes[0] << 8 | key.bytes[1]) % BUCKETS * (off_t)sizeof(Bucket);
}

/* What cannot be read is empty. */
static Bucket read_bucket(int fd, Digest key)
{
    Bucket bucket = {0};
    return pread(fd, &bucket, sizeof bucket, bucket_offset(key)) < 0 ? (Bucket){0} : bucket;
}

/* Its index, or else that of the oldest entry. */
static size_t find_place(const Bucket *bucket, Digest key)
{
    size_t i = 0;
    while (i < BUCKET_ENTRIES - 1 && memcmp(&bucket->entries[i].key, &key, sizeof key) != 0)
        i++;
    return i;
}

static bool add_to(int fd, Digest key)
{
    HOLD(&file_mutex);
    Bucket bucket = read_bucket(fd, key);
    memmove(bucket.entries + 1, bucket.entries, find_place(&bucket, key) * sizeof(Entry));
    bucket.entries[0] = (Entry){key, g_get_real_time()};
    return pwrite(fd, &bucket, sizeof bucket, bucket_offset(key)) == sizeof bucket;
}

void exempt_mail_add(const char *database, Digest key)
{
    int fd = open_file(database, O_RDWR | O_CREAT);
    if (fd < 0 || !add_to(fd, key))
        g_warning("cannot note an exempt message in %s-exempt: %s", database, g_strerror(errno));
    if (fd >= 0)
        close(fd);
}

bool exempt_mail_has(const char *database, Digest key)
{
    int fd = open_file(database, O_RDONLY);
    if (fd < 0)
        return false;
    HOLD(&file_mutex);
    Bucket bucket = read_bucket(fd, key);
    close(fd);
    const Entry *entry = &bucket.entries[find_place(&bucket, key)];
    return memcmp(&entry->key, &key, sizeof key) == 0 &&
           entry->added > g_get_real_time() - LIFETIME;
}
