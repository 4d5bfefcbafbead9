// As in ../drm/drm_gem_cma_helper.h.

#include <linux/iosys-map.h>

#define dma_buf_map iosys_map
#define dma_buf_map_is_null iosys_map_is_null
