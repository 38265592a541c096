package cli

import (
	"fmt"
	"os"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/platform"
	"vitro/internal/settings"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List the devices that can run kernels",
		Long:    "Lists the devices that can run kernels. The first column is the name that --device takes.\nIf a GPU, or its hardware counters, cannot be used, it says why.",
		Example: "  vitro devices",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("devices takes no argument")
			}
			return listDevices()
		},
	}
}

func listDevices() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DEVICE\tNAME\tUNITS\tTARGET\tMEMORY\tCOMPILER")
	row := func(name string, d device.Device) {
		info := d.Info()
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%.1f GiB\t%s\n", name, info.Name, info.ComputeUnits,
			info.ISA, float64(info.GlobalMemory)/(1<<30), d.Compiler().Toolchain.Version())
	}
	row("cpu", cpuDevice())
	gpus, whyNone := allDevices().FindGPUs()
	for i, d := range gpus {
		row(fmt.Sprint("gpu:", i), d)
	}
	for i, d := range gpus {
		if _, err := device.MeterOf(d); err != nil {
			fmt.Fprintf(table, "\nNo hardware counters on gpu:%d: %v.\n", i, err)
		}
	}
	if whyNone != nil {
		fmt.Fprintf(table, "\nNo GPU: %v.\n", whyNone)
	}
	return table.Flush()
}

// allDevices returns a runtime that has every device.
var allDevices = sync.OnceValue(func() *core.Runtime {
	_ = os.Unsetenv(settings.Device.Name) // it would hide the others; the commands choose by their flags
	return platform.Open()
})

func cpuDevice() device.Device { return allDevices().Devices[0] }

// chooseDevice returns the device that --device names.
func chooseDevice(name string) (d device.Device, err error) {
	choice, err := settings.Device.Parse(name)
	if err == nil {
		d, err = platform.Choose(allDevices(), choice)
	}
	if err != nil {
		return nil, usagef("--device %s: %w", name, err)
	}
	return d, nil
}
