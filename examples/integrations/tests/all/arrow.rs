use arrow_array::{
    cast::AsArray,
    types::{Float64Type, Int64Type, TimestampNanosecondType, UInt16Type, UInt64Type},
};
use csv_series::{Batch, Parser, Spec};
use csv_series_integrations::arrow::to_arrow;

#[test]
fn every_type_of_value_has_its_column() {
    let spec = Spec::from_json(r#"{"tags": {"labels": {"site": "A"}}}"#).unwrap();
    let text =
        b"time,a,b,c,d,e,f\n1970-01-01T00:00:00.000000007Z,1.5,-9007199254740993,18446744073709551615,true,x,NA\n";
    let mut batch = Batch::new();
    assert!(Parser::new(&spec).unwrap().slice(text).read_batch(&mut batch).unwrap());
    let table = to_arrow(&batch).unwrap();
    assert_eq!(table["tag"].as_string::<i32>().iter().flatten().collect::<String>(), "abcdef");
    assert_eq!(table["time"].as_primitive::<TimestampNanosecondType>().values(), &[7; 6]);
    assert_eq!(table["value"].as_primitive::<Float64Type>().value(0), 1.5);
    assert_eq!(table["value_int"].as_primitive::<Int64Type>().value(1), -9_007_199_254_740_993);
    assert_eq!(table["value_uint"].as_primitive::<UInt64Type>().value(2), u64::MAX);
    assert!(table["value_bool"].as_boolean().value(3));
    assert_eq!(table["value_text"].as_string::<i32>().value(4), "x");
    assert!(table.columns()[2..7].iter().all(|values| values.null_count() == 5));
    assert_eq!(table["quality"].as_primitive::<UInt16Type>().values(), &[192, 192, 192, 192, 192, 32768]);
    assert_eq!(table["labels"].as_map().value(5).column(1).as_string::<i32>().value(0), "A");
    assert_eq!(to_arrow(&Batch::new()).unwrap().schema(), table.schema());
}
