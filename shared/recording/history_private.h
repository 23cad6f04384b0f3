/* What the history shares with its feeds. */
#pragma once

#include "recording/history.h"

#include <pthread.h>

struct sealed {
    struct segment_header header;
    uint8_t *record;
    size_t length;
    bool stale;    /* holds data that was cleared */
    bool kept;     /* past the time limit, and there for its samples alone */
    bool thinnest; /* halving it again would gain too little */
};

/* Releases the buffer. The result has no record if memory ran out. */
struct sealed sealed_from(struct segment_header header, struct buffer *record);

struct text_document {
    char *name;
    char *json;
    uint64_t version;
};

struct history {
    pthread_mutex_t lock;
    struct history_limits limits;
    struct writer *writer;
    size_t inherited_bytes;      /* what the open segment began with */
    ARRAY(struct sealed) sealed; /* oldest first */
    size_t sealed_bytes;
    ARRAY(struct text_document) documents;
    uint64_t document_version;
    json_object *cleared;
    int64_t keep_from;
    int64_t keep_to;
    bool jvm_ended;
};
