// zocl was written for Linux 5.15. This gives it the old names of what Linux 6.1 has renamed.

#include <drm/drm_gem_dma_helper.h>

#define drm_gem_cma_object drm_gem_dma_object
#define to_drm_gem_cma_obj to_drm_gem_dma_obj
#define drm_gem_cma_create drm_gem_dma_create
#define drm_gem_cma_free_object drm_gem_dma_object_free
#define drm_gem_cma_get_sg_table drm_gem_dma_object_get_sg_table
#define drm_gem_cma_vmap drm_gem_dma_object_vmap
#define drm_gem_cma_prime_import_sg_table drm_gem_dma_prime_import_sg_table
#define paddr dma_addr

// Only Xilinx's kernel has these, which are for the AI engines of other chips.
#define aie_partition_get_freq(...) (-ENODEV)
#define aie_partition_set_freq_req(...) (-ENODEV)
