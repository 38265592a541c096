package cupti

import "unsafe"

// The parameters of the library's functions, in their first versions. A tag names
// the C field at the same offset, and a test compares them with NVIDIA's headers.

// object is a handle of the library's.
type object uintptr

// objectParams is for the functions that take nothing else.
type objectParams struct {
	header
	object object
}

var (
	initialize = declare[header]("cuptiProfilerInitialize")

	getChipName = declare[chipNameParams]("cuptiDeviceGetChipName")

	// In these two, the device is a context for Ranges and an index for Samples.
	getAvailability = [...]func(*availabilityParams) error{
		Ranges:  declare[availabilityParams]("cuptiProfilerGetCounterAvailability"),
		Samples: declare[availabilityParams]("cuptiPmSamplingGetCounterAvailability"),
	}
	enable = [...]func(*enableParams) error{
		Ranges:  declare[enableParams]("cuptiRangeProfilerEnable"),
		Samples: declare[enableParams]("cuptiPmSamplingEnable"),
	}
	disable = [...]func(*objectParams) error{
		Ranges:  declare[objectParams]("cuptiRangeProfilerDisable"),
		Samples: declare[objectParams]("cuptiPmSamplingDisable"),
	}
	clearData = [...]func(*blockParams) error{
		Ranges:  declare[blockParams]("cuptiRangeProfilerCounterDataImageInitialize"),
		Samples: declare[blockParams]("cuptiPmSamplingCounterDataImageInitialize"),
	}

	hostInitialize   = declare[hostParams]("cuptiProfilerHostInitialize")
	hostDeinitialize = declare[objectParams]("cuptiProfilerHostDeinitialize")
	getBaseMetrics   = declare[baseMetricsParams]("cuptiProfilerHostGetBaseMetrics")
	getProperties    = declare[propertiesParams]("cuptiProfilerHostGetMetricProperties")
	addMetrics       = declare[addMetricsParams]("cuptiProfilerHostConfigAddMetrics")
	getImageSize     = declare[imageSizeParams]("cuptiProfilerHostGetConfigImageSize")
	getImage         = declare[blockParams]("cuptiProfilerHostGetConfigImage")
	getPasses        = declare[passesParams]("cuptiProfilerHostGetNumOfPasses")
	evaluate         = declare[evaluateParams]("cuptiProfilerHostEvaluateToGpuValues")

	rangeDataSize  = declare[rangeDataSizeParams]("cuptiRangeProfilerGetCounterDataSize")
	rangeSetConfig = declare[rangeConfigParams]("cuptiRangeProfilerSetConfig")
	rangeStart     = declare[objectParams]("cuptiRangeProfilerStart")
	rangeStop      = declare[rangeStopParams]("cuptiRangeProfilerStop")
	rangeDecode    = declare[rangeDecodeParams]("cuptiRangeProfilerDecodeData")
	rangeDataInfo  = declare[rangeDataInfoParams]("cuptiRangeProfilerGetCounterDataInfo")

	sampleDataSize  = declare[sampleDataSizeParams]("cuptiPmSamplingGetCounterDataSize")
	sampleSetConfig = declare[sampleConfigParams]("cuptiPmSamplingSetConfig")
	sampleStart     = declare[objectParams]("cuptiPmSamplingStart")
	sampleStop      = declare[objectParams]("cuptiPmSamplingStop")
	sampleDecode    = declare[sampleDecodeParams]("cuptiPmSamplingDecodeData")
	sampleDataInfo  = declare[sampleDataInfoParams]("cuptiPmSamplingGetCounterDataInfo")
	sampleInfo      = declare[sampleInfoParams]("cuptiPmSamplingCounterDataGetSampleInfo")
)

type chipNameParams struct {
	header
	index uintptr `c:"deviceIndex"`
	name  text    `c:"pChipName"`
}

type availabilityParams struct {
	header
	device uintptr
	image  block `c:"counterAvailabilityImageSize"`
}

type enableParams struct {
	header
	device uintptr
	object object
}

type blockParams struct {
	header
	object object
	block  block
}

type hostParams struct {
	header
	mode         Mode           `c:"profilerType"`
	chip         text           `c:"pChipName"`
	availability unsafe.Pointer `c:"pCounterAvailabilityImage"`
	host         object         `c:"pHostObject"`
}

type baseMetricsParams struct {
	header
	host  object `c:"pHostObject"`
	_     uint32 // the type of metric: counters
	names texts  `c:"ppMetricNames"`
}

type propertiesParams struct {
	header
	host  object `c:"pHostObject"`
	name  text   `c:"pMetricName"`
	_     text   // the description
	_     text   // the part of the chip
	units text   `c:"pDimUnit"`
	_     uint32 // the type of metric
}

type addMetricsParams struct {
	header
	host  object `c:"pHostObject"`
	names texts  `c:"ppMetricNames"`
}

type imageSizeParams struct {
	header
	host object  `c:"pHostObject"`
	size uintptr `c:"configImageSize"`
}

type passesParams struct {
	header
	image  block   `c:"configImageSize"`
	passes uintptr `c:"numOfPasses"`
}

type evaluateParams struct {
	header
	host   object         `c:"pHostObject"`
	data   unsafe.Pointer `c:"pCounterDataImage"`
	size   uintptr        `c:"counterDataImageSize"`
	index  uintptr        `c:"rangeIndex"`
	names  texts          `c:"ppMetricNames"`
	values unsafe.Pointer `c:"pMetricValues"`
}

type rangeDataSizeParams struct {
	header
	object object  `c:"pRangeProfilerObject"`
	names  texts   `c:"pMetricNames"`
	ranges uintptr `c:"maxNumOfRanges"`
	nodes  uint32  `c:"maxNumRangeTreeNodes"`
	size   uintptr `c:"counterDataSize"`
}

type rangeConfigParams struct {
	header
	object      object  `c:"pRangeProfilerObject"`
	image       block   `c:"configSize"`
	data        block   `c:"counterDataImageSize"`
	kind        uint32  `c:"range"`
	replay      uint32  `c:"replayMode"`
	ranges      uintptr `c:"maxRangesPerPass"`
	levels      uint16  `c:"numNestingLevels"`
	firstLevel  uint16  `c:"minNestingLevel"`
	_           uintptr // the pass
	targetLevel uint16  `c:"targetNestingLevel"`
}

type rangeStopParams struct {
	header
	object object  `c:"pRangeProfilerObject"`
	_, _   uintptr // the next pass and level
	_      bool    // whether all passes are done
}

type rangeDecodeParams struct {
	header
	object  object  `c:"pRangeProfilerObject"`
	dropped uintptr `c:"numOfRangeDropped"`
}

type rangeDataInfoParams struct {
	header
	data   unsafe.Pointer `c:"pCounterDataImage"`
	size   uintptr        `c:"counterDataImageSize"`
	ranges uintptr        `c:"numTotalRanges"`
}

type sampleDataSizeParams struct {
	header
	object  object  `c:"pPmSamplingObject"`
	names   texts   `c:"pMetricNames"`
	samples uint32  `c:"maxSamples"`
	size    uintptr `c:"counterDataSize"`
}

type sampleConfigParams struct {
	header
	object      object  `c:"pPmSamplingObject"`
	image       block   `c:"configSize"`
	bufferBytes uintptr `c:"hardwareBufferSize"`
	interval    uint64  `c:"samplingInterval"`
	trigger     uint32  `c:"triggerMode"`
	_           uint32  // a full buffer keeps its oldest
}

type sampleDecodeParams struct {
	header
	object   object         `c:"pPmSamplingObject"`
	data     unsafe.Pointer `c:"pCounterDataImage"`
	size     uintptr        `c:"counterDataImageSize"`
	reason   uint32         `c:"decodeStopReason"`
	overflow bool           `c:"overflow"`
}

type sampleDataInfoParams struct {
	header
	data      unsafe.Pointer `c:"pCounterDataImage"`
	size      uintptr        `c:"counterDataImageSize"`
	_, _      uintptr        // all samples, and those begun
	completed uintptr        `c:"numCompletedSamples"`
}

type sampleInfoParams struct {
	header
	object object         `c:"pPmSamplingObject"`
	data   unsafe.Pointer `c:"pCounterDataImage"`
	size   uintptr        `c:"counterDataImageSize"`
	index  uintptr        `c:"sampleIndex"`
	start  int64          `c:"startTimestamp"`
	end    int64          `c:"endTimestamp"`
}
