create function instalment(float8, text, text) returns float8
    language python immutable as 'udfs.py', 'instalment';
create function tenure_of(text) returns text
    language python immutable as 'udfs.py', 'tenure_of';
create function risk_of(bigint, bigint, float8, float8) returns text
    language python immutable as 'udfs.py', 'risk_of';

select state, tenure, count(*) as loans, avg(instalment) as mean_instalment
from (
    select state, instalment(amount, rate, term) as instalment, tenure_of(employment) as tenure,
        risk_of(score, missed_payments, amount, income) as risk
    from loans) rated
where risk = 'high'
group by state, tenure
order by state, tenure;
