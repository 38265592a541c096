package ze

// The types of the structs of the metrics API that Vitro tells apart.
//
//nolint:revive // the specification's names
const (
	ZET_STRUCTURE_TYPE_METRIC_GLOBAL_TIMESTAMPS_RESOLUTION_EXP = 0x9
	ZET_STRUCTURE_TYPE_METRIC_GROUP_TYPE_EXP                   = 0x10006
	ZET_STRUCTURE_TYPE_METRIC_SOURCE_ID_EXP                    = 0x10009
)

// The enumerations and flags of the metrics API.
//
//nolint:revive // the specification's names
const (
	ZET_VALUE_TYPE_UINT64  = 1
	ZET_VALUE_TYPE_FLOAT32 = 2

	ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED = 1
	ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED  = 2

	ZET_METRIC_GROUP_TYPE_EXP_FLAG_USER_CREATED = 2
	ZET_METRIC_GROUP_TYPE_EXP_FLAG_OTHER        = 4

	ZET_METRIC_TYPE_DURATION   = 0
	ZET_METRIC_TYPE_EVENT      = 1
	ZET_METRIC_TYPE_THROUGHPUT = 3
	ZET_METRIC_TYPE_TIMESTAMP  = 4
	ZET_METRIC_TYPE_RATIO      = 6
	ZET_METRIC_TYPE_RAW        = 7

	ZET_METRIC_GROUP_CALCULATION_TYPE_MAX_METRIC_VALUES = 1

	ZET_METRIC_QUERY_POOL_TYPE_EXECUTION = 1

	ZET_METRIC_PROGRAMMABLE_PARAM_TYPE_EXP_DISAGGREGATION = 0
	ZET_VALUE_INFO_TYPE_EXP_UINT32                        = 0
)

// TypedValue is zet_typed_value_t.
type TypedValue struct {
	Type  uint32
	Value uint64 // a union
}

// MetricGroupProperties is zet_metric_group_properties_t.
type MetricGroupProperties struct {
	Base
	Name, Description                 [256]byte
	SamplingType, Domain, MetricCount uint32
}

// MetricGlobalTimestampsResolutionExp is zet_metric_global_timestamps_resolution_exp_t.
type MetricGlobalTimestampsResolutionExp struct {
	Base
	TimerResolution, TimestampValidBits uint64
}

// MetricGroupTypeExp is zet_metric_group_type_exp_t.
type MetricGroupTypeExp struct {
	Base
	Type uint32
}

// MetricSourceIDExp is zet_metric_source_id_exp_t.
type MetricSourceIDExp struct {
	Base
	SourceID uint32
}

// MetricProperties is zet_metric_properties_t.
type MetricProperties struct {
	Base
	Name, Description, Component       [256]byte
	TierNumber, MetricType, ResultType uint32
	ResultUnits                        [256]byte
}

// MetricStreamerDesc is zet_metric_streamer_desc_t.
type MetricStreamerDesc struct {
	Base
	NotifyEveryNReports, SamplingPeriod uint32
}

// MetricQueryPoolDesc is zet_metric_query_pool_desc_t.
type MetricQueryPoolDesc struct {
	Base
	Type, Count uint32
}

// MetricCalculateExpDesc is zet_metric_calculate_exp_desc_t.
type MetricCalculateExpDesc struct {
	Base
	RawReportSkipCount uint32
}

// MetricProgrammableExpProperties is zet_metric_programmable_exp_properties_t.
type MetricProgrammableExpProperties struct {
	Base
	Name, Description, Component                               [128]byte
	TierNumber, Domain, ParameterCount, SamplingType, SourceID uint32
}

// MetricProgrammableParamInfoExp is zet_metric_programmable_param_info_exp_t.
type MetricProgrammableParamInfoExp struct {
	Base
	Type           uint32
	Name           [128]byte
	ValueInfoType  uint32
	DefaultValue   uint64 // a union
	ValueInfoCount uint32
}

// MetricProgrammableParamValueInfoExp is zet_metric_programmable_param_value_info_exp_t,
// as it has been since version 1.10.
type MetricProgrammableParamValueInfoExp struct {
	Base
	ValueInfo   [2]uint64 // a union
	Description [128]byte
}

// ProfileProperties is zet_profile_properties_t.
type ProfileProperties struct {
	Base
	Flags, NumTokens uint32
}
