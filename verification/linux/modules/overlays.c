// SPDX-License-Identifier: MIT
// Lets a program apply a device-tree overlay, for which mainline Linux has no interface. It stands
// in for CONFIG_OF_CONFIGFS of Xilinx's kernel: make a folder in device-tree/overlays, and write its
// file `dtbo`. Removing the folder removes the overlay.

#include <linux/configfs.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/sizes.h>
#include <linux/slab.h>

struct overlay {
	struct config_item item;
	int changeset;
};

// configfs calls this when the file is closed, so the writer never hears of a failure.
static ssize_t overlay_dtbo_write(struct config_item *item, const void *blob, size_t size)
{
	struct overlay *overlay = container_of(item, struct overlay, item);

	return of_overlay_fdt_apply(blob, size, &overlay->changeset) ?: size;
}
CONFIGFS_BIN_ATTR_WO(overlay_, dtbo, NULL, SZ_64K);

static void overlay_release(struct config_item *item)
{
	struct overlay *overlay = container_of(item, struct overlay, item);

	of_overlay_remove(&overlay->changeset);
	kfree(overlay);
}

static const struct config_item_type overlay_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &(struct configfs_item_operations){ .release = overlay_release },
	.ct_bin_attrs = (struct configfs_bin_attribute *[]){ &overlay_attr_dtbo, NULL },
};

static struct config_item *make_overlay(struct config_group *group, const char *name)
{
	struct overlay *overlay = kzalloc(sizeof(*overlay), GFP_KERNEL);

	if (!overlay)
		return ERR_PTR(-ENOMEM);
	config_item_init_type_name(&overlay->item, name, &overlay_type);
	return &overlay->item;
}

static const struct config_item_type overlays_type = {
	.ct_owner = THIS_MODULE,
	.ct_group_ops = &(struct configfs_group_operations){ .make_item = make_overlay },
};
static const struct config_item_type root_type = { .ct_owner = THIS_MODULE };
static struct configfs_subsystem root;
static struct config_group overlays;

static int __init start(void)
{
	config_group_init_type_name(&root.su_group, "device-tree", &root_type);
	config_group_init_type_name(&overlays, "overlays", &overlays_type);
	configfs_add_default_group(&overlays, &root.su_group);
	mutex_init(&root.su_mutex);
	return configfs_register_subsystem(&root);
}
module_init(start);

MODULE_LICENSE("Dual MIT/GPL");
