/* What the members of the master's answers hold, for anonymizing. */
#include "schedulers/anonymize.h"

static const struct field_rule rules[] = {
    {"pools", FIELD_MIXED, "name"},
    {NULL, FIELD_JOB_NAME, "name"},
    {NULL, FIELD_USER, "username"},
    {NULL, FIELD_SECRET_NUMBER, "userId,agentUid,agentGid"},
    {NULL, FIELD_CLUSTER, "clusterName"},
    {NULL, FIELD_MIXED, "resourcePool,resourcePools,error"},
    {NULL, FIELD_PLAIN,
     "id,jobId,entityId,taskId,type,state,slotType,brand,submissionTime,registeredTime,version"},
    {0},
};

const struct anonymizer determined_anonymizer = {rewrite_json, rules};
