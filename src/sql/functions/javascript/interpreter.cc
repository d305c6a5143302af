#include "sql/functions/javascript/interpreter.h"

#include <fmt/format.h>
#include <quickjs/quickjs.h>
#include <re2/re2.h>

#include <chrono>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "platform/clock.h"
#include "sql/functions/packing.h"
#include "sql/functions/text/unicode.h"
#include "sql/functions/text/units.h"
#include "sql/functions/time/calendar.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using enum TypeKind;
using Clock = std::chrono::steady_clock;
using Packed = std::optional<std::string>;

constexpr size_t kStackBytes = limits::kStackBytes / 4;

// As in BigQuery, it exists and its output goes nowhere.
constexpr const char* kConsole =
    "globalThis.console = Object.fromEntries('assert count debug dir error group groupEnd info log table "
    "time timeEnd trace warn'.split(' ').map(name => [name, () => {}]))";

// Makes Date show the time at which the server's clock is held.
constexpr const char* kHeldDate = R"((now => {
  Date.now = () => now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (date, given, target) => Reflect.construct(date, given.length ? given : [now], target),
    apply: date => new date(now).toString()});
}))";

// Owns a reference.
class Handle {
 public:
  Handle(JSContext* context, JSValue value) : context_(context), value_(value) {}
  Handle(Handle&& other) noexcept : context_(other.context_), value_(other.Release()) {}
  ~Handle() { JS_FreeValue(context_, value_); }

  operator JSValue() const { return value_; }
  JSValue Release() { return std::exchange(value_, JS_UNDEFINED); }

 private:
  JSContext* context_;
  JSValue value_;
};

class QuickJs final : public Interpreter {
 public:
  explicit QuickJs(const JavaScriptFunction& function) : function_(function) {
    JS_SetMemoryLimit(runtime_.get(), limits::kJavaScriptBytes);
    JS_SetMaxStackSize(runtime_.get(), kStackBytes);
    JS_SetInterruptHandler(
        runtime_.get(), [](JSRuntime*, void* self) { return int{static_cast<QuickJs*>(self)->MustStop()}; },
        this);
    if (function.aggregated) {
      JS_SetModuleLoaderFunc(runtime_.get(), nullptr, Import, this);
      code_.emplace(Evaluate("\n" + function.body, "body", JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY));
      return;
    }
    std::vector<std::string> names;
    names.reserve(function.parameters.size());
    for (const StructField& parameter : function.parameters) names.push_back(parameter.name);
    // The body starts on the second line.
    code_.emplace(Evaluate(fmt::format("(function({}) {{\n{}\n}})", Join(names, ", "), function.body), "body",
                           JS_EVAL_FLAG_COMPILE_ONLY));
  }

  Packed Call(std::span<const Value> arguments, const CancelToken& cancel) override {
    JS_UpdateStackTop(runtime_.get());
    cancel_ = &cancel;
    deadline_ = Clock::now() + limits::kJavaScriptCall;
    if (!defined_) defined_.emplace(Define());
    if (function_.aggregated)
      return Pack(Aggregate(arguments.first(arguments.size() - 1), arguments.back()), function_.result);
    return Pack(Invoke(*defined_, {}, {arguments}), function_.result);
  }

 private:
  JSContext* context() const { return context_.get(); }
  bool MustStop() const { return cancel_ != nullptr && (cancel_->cancelled() || Clock::now() > deadline_); }

  Handle Own(JSValue value) {
    if (JS_IsException(value)) throw Failure({context(), JS_GetException(context())});
    return {context(), value};
  }

  Handle Evaluate(const std::string& source, const char* name, int flags) {
    return Own(JS_Eval(context(), source.c_str(), source.size(), name, JS_EVAL_TYPE_GLOBAL | flags));
  }

  static JSModuleDef* Import(JSContext* context, const char* uri, void* self) {
    for (const JavaScriptLibrary& library : static_cast<QuickJs*>(self)->function_.libraries) {
      if (library.uri != uri) continue;
      const Handle module(context, JS_Eval(context, library.source.c_str(), library.source.size(), uri,
                                           JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY));
      return JS_IsException(module)
                 ? nullptr
                 : static_cast<JSModuleDef*>(JS_VALUE_GET_PTR(static_cast<JSValue>(module)));
    }
    JS_ThrowReferenceError(context, "%s is not among the function's libraries", uri);
    return nullptr;
  }

  Handle Define() {
    Evaluate(kConsole, "console", 0);
    if (const auto held = HeldClock()) Evaluate(fmt::format("{}({})", kHeldDate, *held / 1000), "clock", 0);
    const auto run = [this] { return Own(JS_EvalFunction(context(), JS_DupValue(context(), *code_))); };
    if (!function_.aggregated) {
      for (const JavaScriptLibrary& library : function_.libraries) Evaluate(library.source, "library", 0);
      return run();
    }
    Settled(run());
    return Own(JS_GetModuleNamespace(
        context(), static_cast<JSModuleDef*>(JS_VALUE_GET_PTR(static_cast<JSValue>(*code_)))));
  }

  // With `state` as the first argument, if there is one.
  Handle Invoke(JSValue callee, std::optional<JSValue> state,
                std::initializer_list<std::span<const Value>> arguments) {
    deadline_ = Clock::now() + limits::kJavaScriptCall;
    std::vector<Handle> owned;
    std::vector<JSValue> inputs;
    if (state) inputs.push_back(*state);
    for (const std::span<const Value> values : arguments) {
      for (const Value& value : values) inputs.push_back(owned.emplace_back(ToJs(value)));
    }
    return Settled(
        Own(JS_Call(context(), callee, JS_UNDEFINED, static_cast<int>(inputs.size()), inputs.data())));
  }

  Handle Exported(const char* name) {
    Handle exported = Own(JS_GetPropertyStr(context(), *defined_, name));
    if (JS_IsFunction(context(), exported) != 0) return exported;
    throw QueryError(
        fmt::format("The aggregate function {} must export a function named {}", function_.name, name));
  }

  // One state takes all of a group's rows, so none is merged or serialised.
  Handle Aggregate(std::span<const Value> constants, const Value& rows) {
    Exported("merge");
    const Handle add = Exported("aggregate");
    const Handle state = Invoke(Exported("initialState"), {}, {constants});
    for (size_t i = 0; !rows.is_null() && i < rows.items().size(); ++i) {
      cancel_->Check();
      Invoke(add, state, {rows.items()[i].items(), constants});
    }
    return Invoke(Exported("finalize"), state, {constants});
  }

  // Nothing if the conversion throws.
  std::optional<std::string> TryText(JSValue value) {
    size_t size = 0;
    const char* text = JS_ToCStringLen(context(), &size, value);
    if (text == nullptr) return std::nullopt;
    std::string copy(text, size);
    JS_FreeCString(context(), text);
    return IsValidUtf8(copy) ? copy : ReplaceInvalidUtf8(copy);
  }

  std::string Text(JSValue value) {
    auto text = TryText(value);
    if (!text) Own(JS_EXCEPTION);
    return std::move(*text);
  }

  // " line 1, column 1". BigQuery points at a `throw`, and QuickJS at the call that makes the error.
  std::string Place(JSValue exception) {
    static const RE2 frame(R"(body:(\d+):(\d+))");
    const Handle stack(context(), JS_GetPropertyStr(context(), exception, "stack"));
    const std::vector<std::string> lines = Split(function_.body, '\n');
    size_t line = 0;
    size_t column = 0;
    if (!JS_IsString(stack) || !RE2::PartialMatch(TryText(stack).value_or(""), frame, &line, &column))
      return "";
    if (line < 2 || line - 1 > lines.size()) return "";
    const size_t keyword = lines[line - 2].rfind("throw ", column);
    return fmt::format(" line {}, column {}", line - 1, keyword == std::string::npos ? column : keyword + 1);
  }

  Error Failure(const Handle& exception) {
    if (cancel_ != nullptr) cancel_->Check();
    std::vector<std::string> types;
    types.reserve(function_.parameters.size());
    for (const StructField& parameter : function_.parameters) types.push_back(parameter.type.ToString());
    const std::string where = fmt::format("{}({})", function_.name, Join(types, ", "));
    if (MustStop())
      return QueryError(fmt::format("User-defined function {} timed out after {} seconds", where,
                                    limits::kJavaScriptCall.count()));
    const std::string text = TryText(exception).value_or("null");
    // With no memory left for an error, QuickJS throws null.
    if (text == "null" || text == "InternalError: out of memory") {
      return {Reason::kResourcesExceeded,
              "Resources exceeded during query execution: UDF out of memory at " + where};
    }
    return QueryError(fmt::format("{} at {}{}", text, where, Place(exception)));
  }

  // The value of a promise, or the value itself.
  Handle Settled(const Handle& value) {
    JSContext* job_context = nullptr;
    while (JS_PromiseState(context(), value) == JS_PROMISE_PENDING) {
      const int ran = JS_ExecutePendingJob(runtime_.get(), &job_context);
      if (ran < 0 || MustStop()) Own(JS_EXCEPTION);
      if (ran == 0) throw QueryError("The promise that " + function_.name + " returned is never settled");
    }
    const int state = JS_PromiseState(context(), value);  // -1, outside the enum, if it is no promise
    if (state == JS_PROMISE_REJECTED) throw Failure(Own(JS_PromiseResult(context(), value)));
    return Own(state == JS_PROMISE_FULFILLED ? JS_PromiseResult(context(), value)
                                             : JS_DupValue(context(), value));
  }

  Handle String(std::string_view text) { return Own(JS_NewStringLen(context(), text.data(), text.size())); }

  Handle Composite(const Value& value) {
    const bool is_array = value.type().is(kArray);
    Handle whole = Own(is_array ? JS_NewArray(context()) : JS_NewObject(context()));
    for (uint32_t i = 0; i < value.items().size(); ++i) {
      const JSValue item = ToJs(value.items()[i]).Release();
      const int status =
          is_array ? JS_DefinePropertyValueUint32(context(), whole, i, item, JS_PROP_C_W_E)
                   : JS_DefinePropertyValueStr(context(), whole, value.type().fields()[i].name.c_str(), item,
                                               JS_PROP_C_W_E);
      if (status < 0) Own(JS_EXCEPTION);
    }
    return whole;
  }

  Handle ToJs(const Value& value) {
    if (value.is_null()) return Own(JS_NULL);
    switch (value.type().kind()) {
      case kBool:
        return Own(JS_NewBool(context(), static_cast<int>(value.boolean())));
      case kFloat64:
        return Own(JS_NewFloat64(context(), value.float64()));
      case kNumeric:
      case kBigNumeric: {
        const std::string text = ToText(value);
        const auto whole = ParseInt64(text);
        const bool is_exact = whole && *whole >= -(int64_t{1} << 53) && *whole <= int64_t{1} << 53;
        return is_exact ? Own(JS_NewInt64(context(), *whole)) : String(text);
      }
      case kBytes:
        return String(Base64Encode(value.string()));
      case kDate:
        return Own(JS_NewDate(context(), static_cast<double>(FloorDiv(value.int64() * kMicrosPerDay, 1000))));
      case kDatetime:
      case kTimestamp:
        return Own(JS_NewDate(context(), static_cast<double>(FloorDiv(value.int64(), 1000))));
      case kJson:
        return Own(JS_ParseJSON(context(), value.string().c_str(), value.string().size(), "argument"));
      case kArray:
      case kStruct:
        return Composite(value);
      default:
        return String(ToText(value));
    }
  }

  Error Mismatch(JSValue value, const Type& type) {
    return QueryError(fmt::format("Failed to coerce output value \"{}\" of {} to type {}", Text(value),
                                  function_.name, type.ToString()));
  }

  double Number(JSValue value) {
    double number = 0;
    if (JS_ToFloat64(context(), &number, value) < 0) Own(JS_EXCEPTION);
    return number;
  }

  Packed PackItems(JSValue value, const Type& type) {
    std::string out;
    const auto add = [&](JSValue item, const Type& item_type) {
      PackItem(Pack(Own(item), item_type), out);
      CheckResultSize(function_.name, out.size());
    };
    if (type.is(kArray) ? JS_IsArray(context(), value) != 1 : !JS_IsObject(value))
      throw Mismatch(value, type);
    if (type.is(kStruct)) {
      for (const StructField& field : type.fields())
        add(JS_GetPropertyStr(context(), value, field.name.c_str()), field.type);
      return out;
    }
    const double length = Number(Own(JS_GetPropertyStr(context(), value, "length")));
    for (uint32_t i = 0; i < length; ++i) add(JS_GetPropertyUint32(context(), value, i), type.element());
    return out;
  }

  Packed PackDate(JSValue value, const Type& type) {
    const double millis = Number(value);
    if (!(std::abs(millis) < 1e15)) throw Mismatch(value, type);
    const int64_t micros = static_cast<int64_t>(millis) * 1000;
    if (!IsValidTimestamp(micros)) throw Mismatch(value, type);
    return ToText(Value(type, type.is(kDate) ? int64_t{DateOf(micros)} : micros));
  }

  Packed Pack(JSValue value, const Type& type) {
    if (JS_IsUndefined(value) || JS_IsNull(value)) return std::nullopt;
    switch (type.kind()) {
      case kArray:
      case kStruct:
        return PackItems(value, type);
      case kBool:
        return JS_ToBool(context(), value) != 0 ? "true" : "false";
      case kJson:
        return Text(Own(JS_JSONStringify(context(), value, JS_UNDEFINED, JS_UNDEFINED)));
      case kBytes:
        if (auto bytes = Base64Decode(Text(value))) return bytes;
        throw Mismatch(value, type);
      case kInt64: {
        std::string text =
            JS_IsNumber(value) ? fmt::format("{:.0f}", std::round(Number(value))) : Text(value);
        return ParseInt64(text) ? text : throw Mismatch(value, type);
      }
      case kDate:
      case kDatetime:
      case kTimestamp:
        return JS_IsString(value) ? Text(value) : PackDate(value, type);
      default:
        return Text(value);
    }
  }

  const JavaScriptFunction& function_;
  const CancelToken* cancel_ = nullptr;  // of the latest call
  Clock::time_point deadline_;
  std::unique_ptr<JSRuntime, decltype(&JS_FreeRuntime)> runtime_{JS_NewRuntime(), JS_FreeRuntime};
  std::unique_ptr<JSContext, decltype(&JS_FreeContext)> context_{JS_NewContext(runtime_.get()),
                                                                 JS_FreeContext};
  std::optional<Handle> code_;
  std::optional<Handle> defined_;  // the function, or what an aggregate exports
};

}  // namespace

std::unique_ptr<Interpreter> Interpreter::Compile(const JavaScriptFunction& function) {
  return std::make_unique<QuickJs>(function);
}

}  // namespace nq::sql
