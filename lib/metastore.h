/* libmetastore: read the schema and statistics that ms-analyze recorded. */
#ifndef METASTORE_H
#define METASTORE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add values; treat an unknown one as a failure. */
enum ms_status {
	MS_OK = 0,
	MS_EUSAGE = 1,	     /* bad option, predicate, schema or statement */
	MS_ENOENT = 2,	     /* no such file, table or snapshot */
	MS_EIO = 3,	     /* the file system refused or failed */
	MS_ECORRUPT = 4,     /* a data or metadata file is malformed */
	MS_EUNSUPPORTED = 5, /* well formed, but not something that we read */
	MS_ELIMIT = 6,	     /* past a documented limit */
	MS_ESCHEMA = 7,	     /* types clash, or a value does not convert */
	MS_ESTALE = 8,	     /* the metadata does not describe the present files */
	MS_ECONFLICT = 9,    /* another writer got there first */
	MS_EUNKNOWN = 10,    /* a commit may or may not have happened */
	MS_ECANCELED = 11,
};

/* The caller supplies one; a failing call fills it in. */
struct ms_error {
	enum ms_status status;
	char message[2044];
};

#ifdef __cplusplus
}
#endif

#endif
