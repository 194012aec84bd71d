#include "fs/file.h"

#include <errno.h>
#include <inttypes.h>

enum ms_status ms_input_open(struct ms_input *input, struct ms_fs *fs, const char *path,
			     struct ms_error *err)
{
	int code;

	*input = (struct ms_input){ 0 };
	code = fs->open(fs, path, &input->fd, &input->stat);
	if (code == ENODEV)
		return ms_fail(err, MS_EIO, "not a regular file");
	if (code)
		return ms_fail_errno(err, code, "cannot open");
	input->fs = fs;
	return MS_OK;
}

enum ms_status ms_input_read(const struct ms_input *input, void *data, size_t size, uint64_t offset,
			     struct ms_error *err)
{
	size_t got = 0;
	int code;

	if (offset > input->stat.size || size > input->stat.size - offset)
		return ms_fail(err, MS_ECORRUPT,
			       "%zu bytes at offset %" PRIu64 " lie past the end of the file", size,
			       offset);
	code = input->fs->read(input->fs, input->fd, data, size, offset, &got);
	if (code)
		return ms_fail_errno(err, code, "cannot read");
	if (got < size)
		return ms_fail(err, MS_EIO, "the file shrank while it was read");
	return MS_OK;
}

void ms_input_close(struct ms_input *input)
{
	if (input->fs)
		input->fs->close(input->fs, input->fd);
	input->fs = NULL;
}

static enum ms_status read_whole(const struct ms_input *input, size_t most, struct ms_buf *out,
				 struct ms_error *err)
{
	size_t size = input->stat.size;

	if (size > most)
		return ms_fail(err, MS_ELIMIT, "%zu bytes are more than the limit of %zu", size,
			       most);
	if (ms_buf_try_reserve(out, size, err) != MS_OK ||
	    ms_input_read(input, ms_buf_reserve(out, size), size, 0, err) != MS_OK)
		return ms_error_status(err);
	out->size += size;
	return MS_OK;
}

enum ms_status ms_file_read(struct ms_fs *fs, const char *path, size_t most, struct ms_buf *out,
			    struct ms_error *err)
{
	struct ms_input input;
	enum ms_status status = ms_input_open(&input, fs, path, err);

	if (status == MS_OK)
		status = read_whole(&input, most, out, err);
	ms_input_close(&input);
	return status == MS_OK ? MS_OK : ms_wrap(err, "%s", path);
}

enum ms_status ms_output_create(struct ms_output *output, struct ms_fs *fs, const char *path,
				struct ms_error *err)
{
	int code;

	*output = (struct ms_output){ 0 };
	if ((code = fs->create(fs, path, &output->fd)))
		return ms_fail_errno(err, code, "cannot create");
	output->fs = fs;
	return MS_OK;
}

enum ms_status ms_output_write(struct ms_output *output, struct ms_bytes bytes,
			       struct ms_error *err)
{
	int code = output->fs->write(output->fs, output->fd, bytes.data, bytes.size, output->size);

	if (code)
		return ms_fail_errno(err, code, "cannot write");
	output->size += bytes.size;
	return MS_OK;
}

enum ms_status ms_output_finish(struct ms_output *output, struct ms_error *err)
{
	int code = output->fs->sync(output->fs, output->fd);
	/* NFS may report a failed write only here. */
	int closing = output->fs->close(output->fs, output->fd);

	output->fs = NULL;
	return code || closing ? ms_fail_errno(err, code ? code : closing, "cannot write") : MS_OK;
}

void ms_output_close(struct ms_output *output)
{
	if (output->fs)
		output->fs->close(output->fs, output->fd);
	output->fs = NULL;
}

enum ms_status ms_file_write(struct ms_fs *fs, const char *path, struct ms_bytes content,
			     struct ms_error *err)
{
	struct ms_output output;

	if (ms_output_create(&output, fs, path, err) != MS_OK)
		return ms_wrap(err, "%s", path);
	if (ms_output_write(&output, content, err) == MS_OK &&
	    ms_output_finish(&output, err) == MS_OK)
		return MS_OK;
	ms_output_close(&output);
	fs->unlink(fs, path);
	return ms_wrap(err, "%s", path);
}
