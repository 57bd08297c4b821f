#ifndef ZCB_VULKAN_INSTALLATION_H
#define ZCB_VULKAN_INSTALLATION_H

#include "core/survey.h"

void zcb_vulkan_check_installation(zcb_survey *survey);

#endif
