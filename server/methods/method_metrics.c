#include "methods/method_metrics.h"

#include <inttypes.h>

#include "base/thread.h"
#include "methods/stats.h"
#include "proto/version.h"

static const double bounds[] = {0.00001, 0.0001, 0.001, 0.004, 0.016, 0.064, 0.25, 1, 10};

#define BOUND_COUNT (sizeof bounds / sizeof *bounds)

/* One for each method, and a last for unknown ones. */
struct method_metrics {
    uint64_t requests, nanoseconds;
    uint64_t by_status[STATUS_COUNT];
    uint64_t by_bound[BOUND_COUNT + 1];
};

struct method_metrics *method_metrics_new(void)
{
    return mem_must_zeroed(METHOD_COUNT + 1, sizeof(struct method_metrics));
}

void method_metrics_record(struct method_metrics *metrics, const struct method *method,
                           enum status status, uint64_t nanoseconds)
{
    assert(on_loop_thread());
    metrics += method ? (size_t)(method - methods) : METHOD_COUNT;
    size_t bound = 0;
    while (bound < BOUND_COUNT && 1e-9 * (double)nanoseconds > bounds[bound])
        bound++;
    metrics->requests++;
    metrics->nanoseconds += nanoseconds;
    metrics->by_status[status]++;
    metrics->by_bound[bound]++;
}

static void describe(struct buffer *out, const char *name, const char *suffix, const char *type,
                     const char *help)
{
    buffer_printf(out, "# HELP hitgrid_%s%s %s\n# TYPE hitgrid_%s%s %s\n", name, suffix, help, name,
                  suffix, type);
}

static void expose_requests(struct buffer *out, const char *method,
                            const struct method_metrics *metrics)
{
    buffer_printf(out, "hitgrid_requests_total{method=\"%s\"} %" PRIu64 "\n", method,
                  metrics->requests);
}

static void expose_errors(struct buffer *out, const char *method,
                          const struct method_metrics *metrics)
{
    for (enum status status = STATUS_OK + 1; status < STATUS_COUNT; status++) {
        if (metrics->by_status[status] > 0)
            buffer_printf(out, "hitgrid_errors_total{method=\"%s\",code=\"%s\"} %" PRIu64 "\n",
                          method, status_name(status), metrics->by_status[status]);
    }
}

static void expose_latency(struct buffer *out, const char *method,
                           const struct method_metrics *metrics)
{
    uint64_t below = 0;
    if (metrics->requests == 0)
        return;
    for (size_t i = 0; i < BOUND_COUNT; i++) {
        below += metrics->by_bound[i];
        buffer_printf(out, "hitgrid_request_seconds_bucket{method=\"%s\",le=\"%g\"} %" PRIu64 "\n",
                      method, bounds[i], below);
    }
    buffer_printf(out,
                  "hitgrid_request_seconds_bucket{method=\"%s\",le=\"+Inf\"} %" PRIu64 "\n"
                  "hitgrid_request_seconds_sum{method=\"%s\"} %.9f\n"
                  "hitgrid_request_seconds_count{method=\"%s\"} %" PRIu64 "\n",
                  method, metrics->requests, method, 1e-9 * (double)metrics->nanoseconds, method,
                  metrics->requests);
}

void method_metrics_expose(const struct engine *engine, struct buffer *out)
{
    assert(on_loop_thread());
    static const struct {
        const char *name, *type, *help;
        void (*expose)(struct buffer *, const char *, const struct method_metrics *);
    } families[] = {
        {"requests_total", "counter", "Requests, and calls in batches", expose_requests},
        {"errors_total", "counter", "Those that failed", expose_errors},
        {"request_seconds", "histogram", "From decoding a request to its reply", expose_latency},
    };
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        describe(out, families[i].name, "", families[i].type, families[i].help);
        for (size_t k = 0; k <= METHOD_COUNT; k++)
            families[i].expose(out, k < METHOD_COUNT ? methods[k].name.bytes : "unknown",
                               &engine->method_metrics[k]);
    }
    struct stats stats = stats_of(engine);
    for (const struct statistic *statistic = stats.each; statistic < stats.each + stats.count;
         statistic++) {
        const char *suffix = statistic->kind == STAT_COUNTER ? "_total" : "";
        if (statistic->kind == STAT_BY_METHOD)
            continue;
        describe(out, statistic->name, suffix, *suffix ? "counter" : "gauge", statistic->help);
        buffer_printf(out, "hitgrid_%s%s %" PRIu64 "\n", statistic->name, suffix, statistic->value);
    }
    describe(out, "build_info", "", "gauge", "The version");
    buffer_printf(out, "hitgrid_build_info{version=\"" PRODUCT_VERSION "\"} 1\n");
}
