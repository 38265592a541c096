package cli

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"vitro/internal/device"
	"vitro/internal/platform"
	"vitro/internal/settings"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List the devices that can run kernels",
		Long:    "Lists the devices that can run kernels. The first column is the name that --device takes.",
		Example: "  vitro devices",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("devices takes no argument")
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "DEVICE\tNAME\tUNITS\tTARGET\tMEMORY\tCOMPILER")
			for _, d := range listDevices() {
				info := d.Info()
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%.1f GiB\t%s\n", d.choice.Type, info.Name, info.ComputeUnits,
					info.ISA, float64(info.GlobalMemory)/(1<<30), d.Compiler().Toolchain.Version())
			}
			return table.Flush()
		},
	}
}

// A listedDevice is a device, and how --device chooses it.
type listedDevice struct {
	device.Device
	choice settings.DeviceChoice
}

// listDevices returns the devices, the CPU first.
func listDevices() []listedDevice {
	_ = os.Unsetenv(settings.Device.Name) // it would hide the others; the commands choose by their flags
	var list []listedDevice
	before := map[device.Type]int{}
	for _, d := range platform.Open().Devices {
		kind := d.Info().Type
		list = append(list, listedDevice{d, settings.DeviceChoice{Type: kind.String(), Index: before[kind]}})
		before[kind]++
	}
	return list
}
