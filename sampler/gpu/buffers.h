/* The buffers that CUPTI fills with records of kernels and copies. */
#ifndef SITEPROF_SAMPLER_GPU_BUFFERS_H
#define SITEPROF_SAMPLER_GPU_BUFFERS_H

#include <stddef.h>
#include <stdint.h>

void buffers_give(uint8_t **buffer, size_t *size, size_t *most_records);
void buffers_take(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

#endif
