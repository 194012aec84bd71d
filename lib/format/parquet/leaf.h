/* A primitive column: which of our types it has, and how its values become that type's. */
#ifndef MS_FORMAT_PARQUET_LEAF_H
#define MS_FORMAT_PARQUET_LEAF_H

#include "format/parquet/metadata.h"
#include "schema/type.h"

enum ms_pq_conversion {
	MS_PQ_AS_IS, /* 64 bits, or a byte array */
	MS_PQ_FROM_INT32,
	MS_PQ_FROM_UINT32, /* booleans too, which decode to 32 bits */
	MS_PQ_FROM_INT64,
	MS_PQ_FROM_UINT64,
	MS_PQ_FROM_INT96,
	MS_PQ_FROM_FLOAT,
	MS_PQ_FROM_FLOAT16,
	MS_PQ_FROM_FIXED,
	MS_PQ_FROM_BIG_ENDIAN,
};

struct ms_pq_leaf {
	const struct ms_type *type;
	enum ms_pq_physical physical;
	enum ms_pq_conversion conversion;
	size_t width;	 /* of a physical value; 0 for a BYTE_ARRAY */
	size_t slot;	 /* bytes of a value in a vector */
	uint32_t mask;	 /* the bits that count, for FROM_UINT32 */
	bool unfamiliar; /* its annotation was ignored, so the writer's order is not ours */
	uint8_t max_definition, max_repetition;
	uint8_t slot_definition; /* from this level up, its innermost list has an element */
};

/* Fills in type, which the leaf borrows, and all but the leaf's levels. */
MS_CHECKED enum ms_status ms_pq_leaf_describe(struct ms_pq_leaf *leaf, struct ms_type *type,
					      const struct ms_pq_element *element,
					      struct ms_error *err);

/* raw has count physical values, unaligned, or for a BYTE_ARRAY that many struct ms_bytes. It
 * and out are followed by MS_BUF_SLACK bytes. Byte strings are borrowed. False for a decimal
 * that its type cannot hold. */
MS_CHECKED bool ms_pq_leaf_convert(const struct ms_pq_leaf *leaf, const void *raw, size_t count,
				   void *out);

#endif
