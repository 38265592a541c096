package filter

import "testing"

// unnamedReduction is DPC++'s symbol for a reduction over a range, written as a lambda in main.
const unnamedReduction = "_ZTSZZN4sycl3_V16detail16NDRangeReductionILNS1_9reduction8strategyE1EE3runINS1_9auto_nameELi1ENS0_3ext6oneapi1" +
	"2experimental10propertiesINSA_6detail20properties_type_listIJEEEEEZNS1_22reduction_parallel_forIS7_LS4_0ELi1ES" +
	"F_JNS1_14reduction_implIfSt4plusIvELi0ELm1ELb0EPfEEZ4mainEUlNS0_2idILi1EEERT_E_EEEvRNS0_7handlerENS0_5rangeIXT" +
	"1_EEET2_DpT3_EUlSO_DpRT0_E_SL_EEvSS_NS0_8nd_rangeIXT0_EEERT1_RT3_RSV_ENKUlSO_E_clIPiEEDaSO_EUlNS0_7nd_itemILi1" +
	"EEEE_"

func TestKernelName(t *testing.T) {
	const (
		detail  = "_ZTSN4sycl3_V16detail"
		rounded = detail + "18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1E"
	)
	for _, c := range []struct{ symbol, want string }{
		{"saxpy", "saxpy"},
		{"_Z5scaleIfEvPT_", "scale<float>"},
		{"_Z9", "_Z9"},
		{"_ZTSZ4mainE9VectorAdd", "main::VectorAdd"},
		{"_ZTSZ5solvePfiE4Step", "solve()::Step"},
		{"_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlvE_", "main::{lambda(sycl::handler&)#2}::{lambda()#1}"},
		{detail + "19__pf_kernel_wrapperI5SaxpyEE", "Saxpy (rounded range)"},
		{detail + "19__pf_kernel_wrapperE", "sycl::detail::__pf_kernel_wrapper (rounded range)"},
		{rounded + "Z4mainEUlNS0_2idILi1EEEE0_EE", "main::{lambda(sycl::id<1>)#2} (rounded range)"},
		{rounded + "ZNS0_7handler4fillIiEEvPvRKT_mEUlNS0_2idILi1EEEE_EE", "sycl::handler::fill<int>()::{lambda(sycl::id<1>)#1} (rounded range)"},
		{detail + "9reduction7MainKrnI3DotLNS2_8strategyE1EJPiEEE", "Dot (reduction)"},
		{detail + "9reduction6AuxKrnI3DotLNS2_8strategyE1EJEEE", "Dot (reduction, later pass)"},
		{unnamedReduction, "main::{lambda(sycl::id<1>, auto:1&)#1} (reduction)"},
	} {
		if got := KernelName(c.symbol); got != c.want {
			t.Errorf("%s is called %q, want %q", c.symbol, got, c.want)
		}
	}
}
