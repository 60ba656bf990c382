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

static void forward_each(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data)
{
    cpSpatialIndexEach(inner(index), func, data);
}

static cpBool forward_contains(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    return cpSpatialIndexContains(inner(index), shape, id);
}

static void forward_insert(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexInsert(inner(index), shape, id);
}

static void forward_remove(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexRemove(inner(index), shape, id);
}

static void forward_reindex(cpSpatialIndex *index)
{
    cpSpatialIndexReindex(inner(index));
}

static void forward_reindex_object(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexReindexObject(inner(index), shape, id);
}

static void forward_reindex_query(cpSpatialIndex *index, cpSpatialIndexQueryFunc func, void *data)
{
    cpSpatialIndexReindexQuery(inner(index), func, data);
}

static void forward_query(cpSpatialIndex *index, void *object, cpBB box,
                          cpSpatialIndexQueryFunc func, void *data)
{
    cpSpatialIndexQuery(inner(index), object, box, func, data);
}

static void forward_segment_query(cpSpatialIndex *index, void *object, cpVect a, cpVect b,
                                  cpFloat exit, cpSpatialIndexSegmentQueryFunc func, void *data)
{
    cpSpatialIndexSegmentQuery(inner(index), object, a, b, exit, func, data);
}

static cpSpatialIndexClass attachment_class = {
    destroy_attachment,    forward_count,  forward_each,         forward_contains,
    forward_insert,        forward_remove, forward_reindex,      forward_reindex_object,
    forward_reindex_query, forward_query,  forward_segment_query};

static void attach(cpSpace *space, struct attachment *attachment,
                   void (*release)(struct attachment *))
{
    *attachment = (struct attachment){*space->staticShapes, space->staticShapes, release};
    attachment->index.klass = &attachment_class;
    space->staticShapes = &attachment->index;
}

#endif
