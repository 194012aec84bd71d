/* Whole-file and ranged access on top of struct ms_fs. */
#ifndef MS_FS_FILE_H
#define MS_FS_FILE_H

#include "base/buf.h"
#include "fs/fs.h"

/* A file open for reading, by any number of threads. It is read and never mapped, so one that
 * shrinks gives an error and no signal. Errors give the cause alone; the caller names the file. */
struct ms_input {
	struct ms_fs *fs; /* NULL while closed */
	int fd;
	struct ms_stat stat;
};

MS_CHECKED enum ms_status ms_input_open(struct ms_input *input, struct ms_fs *fs, const char *path,
					struct ms_error *err);
/* Exactly size bytes, or an error. */
MS_CHECKED enum ms_status ms_input_read(const struct ms_input *input, void *data, size_t size,
					uint64_t offset, struct ms_error *err);
void ms_input_close(struct ms_input *input); /* accepts a zeroed or closed one */

/* A new file, written from start to end. Errors give the cause alone. */
struct ms_output {
	struct ms_fs *fs; /* NULL while closed */
	int fd;
	uint64_t size;
};

MS_CHECKED enum ms_status ms_output_create(struct ms_output *output, struct ms_fs *fs,
					   const char *path, struct ms_error *err);
MS_CHECKED enum ms_status ms_output_write(struct ms_output *output, struct ms_bytes bytes,
					  struct ms_error *err);
/* Syncs the file, and closes it even if that fails. */
MS_CHECKED enum ms_status ms_output_finish(struct ms_output *output, struct ms_error *err);
void ms_output_close(struct ms_output *output); /* accepts a zeroed or closed one */

/* Appends a whole file to out; MS_ELIMIT if it has more than most bytes. Errors name path. */
MS_CHECKED enum ms_status ms_file_read(struct ms_fs *fs, const char *path, size_t most,
				       struct ms_buf *out, struct ms_error *err);
/* Creates, writes and syncs a file, or leaves none. Errors name path. */
MS_CHECKED enum ms_status ms_file_write(struct ms_fs *fs, const char *path, struct ms_bytes content,
					struct ms_error *err);

#endif
