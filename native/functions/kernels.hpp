// Every kernel, by name. Each is written once and compiled for both devices.
#pragma once

#include <string_view>

#include "functions/atan2.hpp"
#include "functions/characters.hpp"
#include "functions/checks.hpp"
#include "functions/codecs.hpp"
#include "functions/cosine_similarity.hpp"
#include "functions/damerau_levenshtein.hpp"
#include "functions/decimal_fraction.hpp"
#include "functions/edit_distances.hpp"
#include "functions/gopher_quality.hpp"
#include "functions/ip_in_cidr.hpp"
#include "functions/jaccard.hpp"
#include "functions/jaro.hpp"
#include "functions/lengths.hpp"
#include "functions/phonetic.hpp"
#include "functions/places.hpp"
#include "functions/ranking.hpp"
#include "functions/signatures.hpp"
#include "functions/single_precision.hpp"
#include "functions/table_lookup.hpp"
#include "functions/url_decode.hpp"
#include "functions/url_encode.hpp"
#include "functions/word_count.hpp"

namespace twin {

template <class Device>
twin_column run_kernel(const twin_request& request) {
  static constexpr struct {
    std::string_view name;
    int columns;  // 0 if the kernel checks their number
    twin_column (*run)(Device&);
  } kernels[] = {
      {"atan2", 2, atan2_of},
      {"auc", 2, ranking<Measure::auc>},
      {"aucpr", 2, ranking<Measure::aucpr>},
      {"average_precision", 2, ranking<Measure::average_precision>},
      {"base64", 1, base64},
      {"chr", 1, chr},
      {"cosine_similarity", 2, cosine_similarity<Verdict::null>},
      {"cosine_similarity_or_nan", 2, cosine_similarity<Verdict::value>},
      {"crc32", 1, crc32},
      {"damerau_levenshtein", 2, damerau_levenshtein},
      {"decimal_fraction", 1, decimal_fraction},
      {"dot", 2, dot},
      {"find_in_set", 2, find_in_set},
      {"fuzz_ratio", 2, fuzz_ratio},
      {"geohash", 2, geohash},
      {"gopher_quality", 1, gopher_quality},
      {"hamming", 2, hamming},
      {"haversine", 4, haversine},
      {"ip_in_cidr", 2, ip_in_cidr},
      {"jaccard", 2, jaccard},
      {"jaro", 2, jaro<false>},
      {"jaro_winkler", 2, jaro<true>},
      {"l2_distance", 2, l2_distance},
      {"levenshtein", 2, levenshtein},
      {"lsh_bands", 1, lsh_bands},
      {"luhn_check", 1, luhn_check},
      {"mask", 1, mask},
      {"minhash", 1, minhash},
      {"ndcg", 2, ranking<Measure::ndcg>},
      {"norm", 1, norm_of},
      {"normalize", 1, normalize},
      {"nysiis", 1, nysiis},
      {"osa_distance", 2, osa_distance},
      {"precision_at_k", 2, ranking<Measure::precision>},
      {"recall_at_k", 2, ranking<Measure::recall>},
      {"reciprocal_rank", 2, ranking<Measure::reciprocal_rank>},
      {"simhash", 1, simhash},
      {"soundex", 1, soundex},
      {"spark_levenshtein", 2, spark_levenshtein},
      {"strip_accents", 1, strip_accents},
      {"table_lookup", 0, table_lookup<false>},
      {"try_url_decode", 1, url_decode<Verdict::null>},
      {"unbase64", 1, unbase64},
      {"unhex", 1, unhex},
      {"url_decode", 1, url_decode<Verdict::failure>},
      {"url_decode_or_keep", 1, url_decode<Verdict::value>},
      {"url_encode", 1, url_encode<UrlDialect::form>},
      {"url_quote", 1, url_encode<UrlDialect::rfc3986>},
      {"vector_cosine_similarity", 2, single_pairs<Single::cosine>},
      {"vector_inner_product", 2, single_pairs<Single::product>},
      {"vector_l2_distance", 2, single_pairs<Single::distance>},
      {"vector_norm", 1, single_norm},
      {"vector_normalize", 1, single_normalize},
      {"vocabulary_id", 2, table_lookup<true>},
      {"word_count", 1, word_count},
  };
  for (const auto& kernel : kernels) {
    if (kernel.name != request.kernel) continue;
    require(!kernel.columns || request.column_count == kernel.columns, "wrong number of columns");
    Device device(request);
    return kernel.run(device);
  }
  throw Error(TWIN_BAD_ARGUMENT, "there is no such kernel");
}

}  // namespace twin
