/* What the attributes of HTCondor's ads hold, for anonymizing. */
#include "schedulers/anonymize.h"

static const struct field_rule rules[] = {
    {"slots,schedds", FIELD_PLAIN, "Name"},
    {NULL, FIELD_JOB_NAME, "Name,JobBatchName,Cmd"},
    {NULL, FIELD_TEXT, "HoldReason,DrainReason"},
    {NULL, FIELD_USER, "User,Owner,RemoteOwner"},
    {NULL, FIELD_ACCOUNT, "AcctGroup"},
    {NULL, FIELD_CLUSTER, "CollectorHost"},
    {NULL, FIELD_GROUP_AND_USER, "AccountingGroup"},
    {NULL, FIELD_MIXED, "Requirements,RequireGPUs,LastRejMatchReason"},
    {NULL, FIELD_PLAIN,
     "State,Memory,Machine,SlotType,Activity,AssignedGPUs,Id,GlobalJobId,RemoteHost,RemoteHosts,"
     "CondorVersion,RequestCpus,RequestMemory,RequestGPUs"},
    {NULL, FIELD_PLAIN, "*DeviceName"},
    {0},
};

const struct anonymizer condor_anonymizer = {rewrite_json, rules};
