/* A space has no hook for its end, but it destroys its spatial indexes. So an attachment stands in
 * for the index of static shapes, passes every call on to it, and is freed with the space. */
#ifndef CAROM_SPACE_ATTACHMENT_H
#define CAROM_SPACE_ATTACHMENT_H

#include <chipmunk/chipmunk_private.h>

/* It begins a block from cpcalloc. */
struct attachment {
    cpSpatialIndex index;
    cpSpatialIndex *static_shapes;
    void (*release)(struct attachment *);
};

static cpSpatialIndex *inner(cpSpatialIndex *index)
{
    return ((struct attachment *)index)->static_shapes;
}

static void destroy_attachment(cpSpatialIndex *index)
{
    struct attachment *attachment = (struct attachment *)index;
    cpSpatialIndexFree(attachment->static_shapes);
    attachment->release(attachment);
}

static int forward_count(cpSpatialIndex *index)
{
    return cpSpatialIndexCount(inner(index));
}

static cpBool forward_contains(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    return cpSpatialIndexContains(inner(index), shape, id);
}

/* clang-format off */
#define LIST(...) __VA_ARGS__
#define FORWARD(name, parameters, arguments) \
    static void forward_##name(cpSpatialIndex *index LIST parameters) \
    { \
        inner(index)->klass->name(inner(index) LIST arguments); \
    }
FORWARD(each, (, cpSpatialIndexIteratorFunc func, void *data), (, func, data))
FORWARD(insert, (, void *shape, cpHashValue id), (, shape, id))
FORWARD(remove, (, void *shape, cpHashValue id), (, shape, id))
FORWARD(reindex, (), ())
FORWARD(reindexObject, (, void *shape, cpHashValue id), (, shape, id))
FORWARD(reindexQuery, (, cpSpatialIndexQueryFunc func, void *data), (, func, data))
FORWARD(query, (, void *object, cpBB box, cpSpatialIndexQueryFunc func, void *data),
        (, object, box, func, data))
FORWARD(segmentQuery, (, void *object, cpVect a, cpVect b, cpFloat exit,
                       cpSpatialIndexSegmentQueryFunc func, void *data),
        (, object, a, b, exit, func, data))
/* clang-format on */

static cpSpatialIndexClass attachment_class = {
    destroy_attachment,   forward_count,  forward_each,        forward_contains,
    forward_insert,       forward_remove, forward_reindex,     forward_reindexObject,
    forward_reindexQuery, forward_query,  forward_segmentQuery};

static void attach(cpSpace *space, struct attachment *attachment,
                   void (*release)(struct attachment *))
{
    *attachment = (struct attachment){*space->staticShapes, space->staticShapes, release};
    attachment->index.klass = &attachment_class;
    space->staticShapes = &attachment->index;
}

#endif
