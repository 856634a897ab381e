#include "umbridge/codec.hpp"

#include <rapidcheck.h>

#include <cmath>

#include "support/fixtures.hpp"
#include "umbridge/dialects.hpp"

namespace shoal::umbridge {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using testing::refuses_with;

Request evaluation(const std::string& body) {
  return decode_request(Operation::evaluate, Json::parse(body));
}

Result result_of(int status, const std::string& body) {
  return decode_result(Operation::evaluate, {.status = status, .body = body});
}

http::Response adapted(const std::string& body, const char* client) {
  http::Request request;
  request.headers.add("User-Agent", client);
  http::Response response{.body = body};
  adapt(Call::evaluate, request, response);
  return response;
}

TEST(Codec, EveryRequestAndResultSurvivesARoundTrip) {
  EXPECT_TRUE(rc::check([](const Vectors& inputs, const Vector& sens, const Vector& vec, std::uint8_t index) {
    const auto operation = static_cast<Operation>(index % 4);
    const bool hessian = operation == Operation::apply_hessian;
    const Request sent{.model = "a \"model\"",
                       .inputs = inputs,
                       .config = Json::Object{{"level", 2}},
                       .operation = operation,
                       .derivative = {index, index + 1U, index + 2U, sens, vec}};
    const Request read = decode_request(operation, Json::parse(encode_request(sent)));
    RC_ASSERT(read.model == sent.model && read.inputs == inputs);
    RC_ASSERT((read.config == sent.config));
    const Derivative& wanted = read.derivative;
    if (operation != Operation::evaluate) RC_ASSERT(wanted.out_wrt == index && wanted.in_wrt == index + 1U);
    if (hessian) RC_ASSERT(wanted.in_wrt2 == index + 2U);
    if (hessian || operation == Operation::gradient) RC_ASSERT(wanted.sens == sens);
    if (hessian || operation == Operation::apply_jacobian) RC_ASSERT(wanted.vec == vec);

    const Vectors outputs = operation == Operation::evaluate ? inputs : Vectors{vec};
    RC_ASSERT(std::get<Vectors>(decode_result(operation, encode_result(operation, outputs))) == outputs);
  }));
}

TEST(Codec, UsesTheProtocolsKeys) {
  EXPECT_EQ(
      encode_request({.model = "m",
                      .inputs = {{1}},
                      .operation = Operation::apply_hessian,
                      .derivative = {0, 1, 2, {3}, {4}}}),
      R"({"name":"m","config":{},"input":[[1.0]],"outWrt":0,"inWrt1":1,"inWrt2":2,"sens":[3.0],"vec":[4.0]})");
}

TEST(Codec, ReadsTheHabitsOfMatlabRAndCpp) {
  EXPECT_EQ(evaluation(R"({"name":"m","input":[1,2]})").inputs, (Vectors{{1}, {2}}));
  EXPECT_EQ(evaluation(R"({"name":"m","input":[[[1],[2]]]})").inputs, (Vectors{{1, 2}}));
  EXPECT_THAT(evaluation(R"({"name":"m","input":[["NaN",null,"-Inf"]]})").inputs[0],
              ElementsAre(IsNan(), IsNan(), -INFINITY));
  EXPECT_EQ(evaluation(R"({"name":"m","input":[],"config":[]})").config.dump(), "{}");
  EXPECT_EQ(evaluation(R"({"name":"m","input":[],"config":null})").config.dump(), "{}");
  EXPECT_THAT([] { evaluation(R"({"name":"m","input":[["1"]]})"); },
              refuses_with("input: expected a number"));
}

TEST(Codec, NanInAnySpellingIsNan) {
  EXPECT_THAT(std::get<Vectors>(result_of(200, R"({"output": [[nan, NaN, null, -inf]]})"))[0],
              ElementsAre(IsNan(), IsNan(), IsNan(), -INFINITY));
}

TEST(Codec, TellsAModelsFailureFromALostServer) {
  http::Response from_cpp{.status = 500};
  from_cpp.headers.add("EXCEPTION_WHAT", "singular matrix");
  EXPECT_THAT(std::get<ModelError>(decode_result(Operation::evaluate, from_cpp)).message,
              HasSubstr("singular matrix"));
  EXPECT_EQ(std::get<ModelError>(result_of(400, R"({"error":{"type":"New","message":""}})")).type, "New");
  EXPECT_EQ(std::get<ModelError>(result_of(200, "<html>")).type, "InvalidOutput");
  EXPECT_TRUE(std::holds_alternative<WorkerLost>(result_of(502, "Bad Gateway")));
  EXPECT_EQ(std::get<WorkerLost>(result_of(503, encode_error(WorkerLost{"gone"}).body)).message, "gone");
}

TEST(Codec, NonFiniteOutputReachesEachClientInAFormItReads) {
  EXPECT_EQ(adapted(R"({"output": [[nan, null, -inf, 0.1]]})", "python-requests/2.28").body,
            R"({"output":[[NaN,NaN,-Infinity,0.1]]})");
  EXPECT_THAT(adapted(R"({"output": [[NaN]]})", "cpp-httplib/0.9").body, HasSubstr("InvalidOutput"));
  const std::string finite = R"({"output": [[1.50, 2e0]], "note": "nan"})";
  EXPECT_EQ(adapted(finite, "cpp-httplib/0.9").body, finite);
}

}  // namespace
}  // namespace shoal::umbridge
