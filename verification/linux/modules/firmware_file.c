// SPDX-License-Identifier: MIT
// Gives the FPGA manager the files `flags` and `firmware`, which it has only in Xilinx's kernel, as
// on a PYNQ image. Writing a name to `firmware` loads that file of /lib/firmware.

#include <linux/fpga/fpga-mgr.h>
#include <linux/module.h>
#include <linux/of.h>

static u32 flags;

static ssize_t flags_store(struct device *device, struct device_attribute *attribute,
			   const char *text, size_t length)
{
	return kstrtou32(text, 16, &flags) ?: length;
}
static DEVICE_ATTR_WO(flags);

static ssize_t firmware_store(struct device *device, struct device_attribute *attribute,
			      const char *name, size_t length)
{
	struct fpga_image_info image = { .flags = flags, .firmware_name = (char *)name };

	return fpga_mgr_load(to_fpga_manager(device), &image) ?: length;
}
static DEVICE_ATTR_WO(firmware);

static int __init start(void)
{
	struct device_node *port = of_find_compatible_node(NULL, NULL, "xlnx,zynq-devcfg-1.0");
	struct fpga_manager *manager = of_fpga_mgr_get(port);

	if (IS_ERR(manager))
		return PTR_ERR(manager);
	return device_create_file(&manager->dev, &dev_attr_flags) ?:
	       device_create_file(&manager->dev, &dev_attr_firmware);
}
module_init(start);

MODULE_LICENSE("Dual MIT/GPL");
